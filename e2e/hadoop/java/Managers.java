import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesRequest;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;

/** The ResourceManager. */
final class Managers {
  private volatile ResourceManager active;

  /** Returns null while there is none. */
  ResourceManager active() {
    return active;
  }

  /** Starts from the files on the class path as they are now. */
  synchronized void start() throws YarnException {
    ResourceManager manager = new ResourceManager();
    try {
      manager.init(new YarnConfiguration());
      manager.start();
    } catch (RuntimeException refusal) {
      throw new YarnException("the ResourceManager does not start", refusal);
    }
    active = manager;
  }

  synchronized void stop() {
    ResourceManager stopping = active;
    active = null;
    if (stopping != null) {
      stopping.stop();
    }
    QueueMetrics.clearQueueMetrics(); // they are static, and a new process would have none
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
