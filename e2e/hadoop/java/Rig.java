import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Runs Hadoop's daemons in one JVM, and takes the Go package's orders over HTTP. */
public final class Rig {
  private static final ObjectMapper JSON = new ObjectMapper();
  /** The status with which an answer is Hadoop's own refusal. */
  private static final int REFUSED = 409;

  /** Takes a request's body and returns the answer's. */
  private interface Query {
    Object answer(JsonNode request) throws Exception;
  }

  private interface Order {
    void obey(JsonNode request) throws Exception;
  }

  private final HttpServer server;

  private Rig(int port) throws Exception {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.setExecutor(Executors.newCachedThreadPool());
  }

  /** Takes the port to listen on, and the directory to work in. */
  public static void main(String[] args) throws Exception {
    DefaultMetricsSystem.setMiniClusterMode(true); // lets daemons of one kind share a JVM
    Path dir = Path.of(args[1]);
    Managers managers = new Managers();
    Nodes nodes = new Nodes(managers, dir);
    Applications applications = new Applications(managers, nodes, dir);

    Rig rig = new Rig(Integer.parseInt(args[0]));
    rig.order("/ready", request -> {});
    rig.order("/kdc/start", request -> Services.startKdc(JSON.treeToValue(request, Services.Realm.class), dir));
    rig.order("/zookeeper/start", request -> Services.startZooKeeper(request.asInt(), dir));
    rig.order("/managers/start", request -> managers.start());
    rig.order("/managers/reload", request -> managers.reload());
    rig.order("/managers/fail-over", request -> managers.failOver(request.asBoolean()));
    rig.order("/managers/stop", request -> managers.stop());
    rig.order("/managers/refresh", request -> managers.refreshQueues());
    rig.order("/labels/add", request -> managers.addLabel(request.get("Name").asText(), request.get("Exclusive").asBoolean()));
    rig.order("/nodes/add", request -> nodes.add(JSON.treeToValue(request, Nodes.Node[].class)));
    rig.order("/nodes/await", request -> nodes.awaitAll());
    rig.order("/nodes/kill", request -> nodes.kill(request.asText()));
    rig.query("/applications/submit", request -> applications.submit(JSON.treeToValue(request, Applications.Spec.class)));
    rig.order("/applications/kill", request -> applications.kill(request.asText()));
    rig.order("/applications/finish", request -> applications.finish(request.asText()));
    rig.query("/applications/events", request -> applications.eventsFrom(request.asInt()));
    rig.server.start();
    applications.heartbeatForEver();
  }

  private void order(String path, Order order) {
    query(path, request -> {
      order.obey(request);
      return null;
    });
  }

  private void query(String path, Query query) {
    server.createContext(path, exchange -> {
      int status = 200;
      byte[] body;
      try {
        body = JSON.writeValueAsBytes(query.answer(JSON.readTree(exchange.getRequestBody())));
      } catch (Throwable failure) {
        failure.printStackTrace();
        status = failure instanceof YarnException ? REFUSED : 500;
        body = describe(failure).getBytes(StandardCharsets.UTF_8);
      }
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
      exchange.close();
    });
  }

  private static String describe(Throwable failure) {
    String line = failure.toString().lines().findFirst().orElse("");
    return failure.getCause() == null ? line : line + "\n" + describe(failure.getCause());
  }
}
