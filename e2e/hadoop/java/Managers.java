import com.google.inject.servlet.GuiceFilter;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.conf.HAUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesRequest;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.webapp.WebApp;

/** The ResourceManager, or a failover pair of them. */
final class Managers {
  private static final StateChangeRequestInfo BY_HAND = new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER);

  private static final class Reloadable extends ResourceManager {
    /** Replaces all but the web server, which is slow to start, by the steps of a failover. */
    void reload() throws Exception {
      hidden("stopActiveServices").invoke(this);
      hidden("reinitialize", boolean.class).invoke(this, true);
      hidden("startActiveServices").invoke(this);
    }

    /** Guice would otherwise hand each web request in this JVM to the ResourceManager that started last. */
    void keepOwnWebServices() throws ReflectiveOperationException {
      Field latest = GuiceFilter.class.getDeclaredField("pipeline");
      Field own = GuiceFilter.class.getDeclaredField("injectedPipeline");
      Field.setAccessible(new Field[] {latest, own}, true);
      WebApp webApp = (WebApp) hidden("getWebapp").invoke(this);
      own.set(webApp.httpServer().getWebAppContext().getServletHandler().getFilter("guice").getFilter(), latest.get(null));
    }

    private static Method hidden(String name, Class<?>... parameters) throws NoSuchMethodException {
      Method method = ResourceManager.class.getDeclaredMethod(name, parameters);
      method.setAccessible(true);
      return method;
    }
  }

  private final List<Reloadable> all = new ArrayList<>();
  private volatile Reloadable active;

  /** Returns null while there is none. */
  ResourceManager active() {
    return active;
  }

  /** Starts from the files on the class path as they are now. The first of a pair becomes active. */
  synchronized void start() throws Exception {
    YarnConfiguration site = new YarnConfiguration();
    if (!HAUtil.isHAEnabled(site)) {
      active = startOne(site);
      return;
    }
    for (String id : HAUtil.getRMHAIds(site)) {
      YarnConfiguration own = new YarnConfiguration();
      own.set(YarnConfiguration.RM_HA_ID, id);
      startOne(own).keepOwnWebServices();
    }
    activate(all.get(0));
  }

  private Reloadable startOne(YarnConfiguration conf) throws YarnException {
    Reloadable manager = new Reloadable();
    try {
      manager.init(conf);
      manager.start();
    } catch (RuntimeException refusal) {
      throw new YarnException("the ResourceManager does not start", refusal);
    }
    all.add(manager);
    return manager;
  }

  private void activate(Reloadable manager) throws IOException {
    manager.getRMContext().getRMAdminService().transitionToActive(BY_HAND);
    active = manager;
  }

  /** Makes the active one of a pair stand by, or stops it, and makes the other active. */
  synchronized void failOver(boolean stop) throws IOException {
    Reloadable former = active;
    Reloadable next = all.get(1 - all.indexOf(former));
    active = null;
    former.getRMContext().getRMAdminService().transitionToStandby(BY_HAND);
    if (stop) {
      former.stop();
      all.remove(former);
    }
    activate(next);
  }

  synchronized void stop() {
    active = null;
    all.forEach(ResourceManager::stop);
    all.clear();
    QueueMetrics.clearQueueMetrics(); // they are static, and a new process would have none
  }

  synchronized void reload() throws Exception {
    active = null;
    try {
      all.get(0).reload();
    } catch (InvocationTargetException refusal) {
      throw new YarnException("the ResourceManager does not start", refusal.getCause());
    }
    active = all.get(0);
  }

  void refreshQueues() throws IOException, YarnException {
    active.getRMContext().getRMAdminService().refreshQueues(RefreshQueuesRequest.newInstance());
  }

  void addLabel(String name, boolean exclusive) throws IOException {
    active.getRMContext().getNodeLabelManager().addToCluserNodeLabels(List.of(NodeLabel.newInstance(name, exclusive)));
  }

  /** Gives a host a label, which is added as an exclusive one if it is new. */
  void label(String host, String label) throws IOException {
    var labels = active.getRMContext().getNodeLabelManager();
    if (!label.isEmpty() && !labels.containsNodeLabel(label)) {
      addLabel(label, true);
    }
    labels.replaceLabelsOnNode(Map.of(NodeId.newInstance(host, 0), label.isEmpty() ? Set.of() : Set.of(label)));
  }
}
