import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** The servers that a secure cluster and a failover pair depend on. */
final class Services {
  /** Keytabs has the principals of each file that is to be written. */
  record Realm(String Name, int Port, Map<String, List<String>> Keytabs) {}

  private Services() {}

  /** Also writes krb5.conf into the directory, and has this JVM use it. */
  static void startKdc(Realm realm, Path dir) throws Exception {
    SimpleKdcServer kdc = new SimpleKdcServer();
    kdc.setWorkDir(dir.toFile());
    kdc.setKdcRealm(realm.Name());
    kdc.setKdcHost("localhost");
    kdc.setKdcTcpPort(realm.Port());
    kdc.setAllowUdp(false);
    kdc.init();
    kdc.start();
    for (var keytab : realm.Keytabs().entrySet()) {
      for (String principal : keytab.getValue()) {
        kdc.createPrincipal(principal);
        kdc.exportPrincipal(principal, new File(keytab.getKey()));
      }
    }
  }

  static void startZooKeeper(int port, Path dir) throws Exception {
    System.setProperty("zookeeper.forceSync", "no");
    System.setProperty("zookeeper.preAllocSize", "1024");
    System.setProperty("zookeeper.sasl.client", "false");
    File data = dir.resolve("zookeeper").toFile();
    ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 100)
        .startup(new ZooKeeperServer(data, data, 6000));
  }
}
