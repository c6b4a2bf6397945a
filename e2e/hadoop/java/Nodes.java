import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.nodemanager.ResourceView;
import org.apache.hadoop.yarn.server.nodemanager.webapp.WebServer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.security.ApplicationACLsManager;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** The NodeManagers. */
final class Nodes {
  /** Settings are the node's own part of yarn-site.xml. */
  record Node(String Name, String Label, Map<String, String> Settings) {}

  /** Leaves out the node's own web pages, which take longer to start than all the rest. */
  private static final class Headless extends NodeManager {
    @Override
    protected WebServer createWebServer(Context context, ResourceView view, ApplicationACLsManager acls, LocalDirsHandlerService dirs) {
      return new WebServer(context, view, acls, dirs) {
        @Override
        protected void serviceStart() {}
      };
    }
  }

  private final Managers managers;
  private final Path dir;
  private final Map<String, NodeManager> running = new ConcurrentHashMap<>();

  Nodes(Managers managers, Path dir) {
    this.managers = managers;
    this.dir = dir;
  }

  /** Returns null for a node that was killed. */
  NodeManager get(NodeId id) {
    return running.get(id.getHost());
  }

  synchronized void add(Node[] nodes) throws Exception {
    for (Node node : nodes) {
      managers.label(node.Name(), node.Label());
      YarnConfiguration conf = new YarnConfiguration();
      node.Settings().forEach(conf::set);
      conf.set(YarnConfiguration.NM_LOCAL_DIRS, dir.resolve(node.Name()).resolve("local").toString());
      conf.set(YarnConfiguration.NM_LOG_DIRS, dir.resolve(node.Name()).resolve("logs").toString());
      ResourceUtils.resetNodeResources(); // Hadoop keeps them in a static field
      NodeManager manager = new Headless();
      manager.init(conf);
      manager.start();
      running.put(node.Name(), manager);
    }
    awaitAll();
  }

  /** Returns once the scheduler counts every node. */
  void awaitAll() throws InterruptedException {
    for (NodeManager node : running.values()) {
      while (!isScheduled(node.getNMContext().getNodeId())) {
        Thread.sleep(20);
      }
    }
  }

  /** Ends a node without a goodbye, and spares the test the ten minutes until the ResourceManager misses it. */
  @SuppressWarnings("unchecked")
  void kill(String name) throws InterruptedException {
    NodeManager node = running.remove(name);
    NodeId id = node.getNMContext().getNodeId();
    node.getNMContext().setDecommissioned(true); // such a node does not unregister
    node.getNodeStatusUpdater().stop();
    managers.active().getRMContext().getDispatcher().getEventHandler().handle(new RMNodeEvent(id, RMNodeEventType.EXPIRE));
    new Thread(node::stop).start(); // it waits for its containers, whose ends it can no longer report
    while (isScheduled(id)) {
      Thread.sleep(20);
    }
  }

  private boolean isScheduled(NodeId id) {
    return ((CapacityScheduler) managers.active().getResourceScheduler()).getNode(id) != null;
  }
}
