import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ApplicationMasterService;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.util.ConverterUtils;

/** An ApplicationMaster that keeps a number of containers running, and asks again for those it loses. */
final class Master {
  private final ApplicationId id;
  private final Applications.Spec spec;
  private final Nodes nodes;
  /** A container's process leaves a file here, as proof that it runs. */
  private final Path marks;

  private final Map<ContainerId, NodeId> held = new HashMap<>();
  private final Map<ContainerId, String> running = new TreeMap<>();
  private final Map<NodeId, Token> nodeTokens = new HashMap<>();
  private final List<ContainerId> surplus = new ArrayList<>();
  private ApplicationAttemptId attemptId;
  private UserGroupInformation identity;
  private boolean registered;
  private int responseId;
  private int asked;
  private boolean ended;
  private volatile boolean finishing;
  private Applications.Event reported;

  Master(ApplicationId id, Applications.Spec spec, Nodes nodes, Path marks) {
    this.id = id;
    this.spec = spec;
    this.nodes = nodes;
    this.marks = marks;
  }

  static Resource resourceOf(Map<String, Long> amounts) {
    Resource resource = Resource.newInstance(0, 0);
    amounts.forEach(resource::setResourceValue);
    return resource;
  }

  /** The process ends with this JVM at the latest. */
  ContainerLaunchContext launchContext() {
    String command = "tail --pid=%d --follow /dev/null >'%s'/$CONTAINER_ID".formatted(ProcessHandle.current().pid(), marks);
    return ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of("exec", command), Map.of(), null, Map.of());
  }

  boolean hasEnded() {
    return ended;
  }

  void finishSoon() {
    finishing = true;
  }

  /** Returns how the application stands, if that is news. */
  Optional<Applications.Event> change() {
    var now = new Applications.Event(id.toString(), spec.Name(), List.copyOf(running.values()), ended);
    boolean same = now.equals(reported);
    reported = now;
    return same ? Optional.empty() : Optional.of(now);
  }

  void lookForStarts() {
    held.forEach((container, node) -> {
      if (!running.containsKey(container) && Files.exists(marks.resolve(container.toString()))) {
        running.put(container, node.getHost());
      }
    });
  }

  void heartbeat(ResourceManager manager) throws Exception {
    RMApp app = manager.getRMContext().getRMApps().get(id);
    if (app == null || app.isAppInCompletedStates()) {
      ended = true;
      forgetContainers();
      return;
    }
    RMAppAttempt attempt = app.getCurrentAppAttempt();
    if (attempt == null) {
      return;
    }
    if (!attempt.getAppAttemptId().equals(attemptId)) {
      attemptId = attempt.getAppAttemptId();
      registered = false;
      forgetContainers();
    }
    ApplicationMasterService service = manager.getApplicationMasterService();
    if (!registered && attempt.getAppAttemptState() == RMAppAttemptState.LAUNCHED) {
      register(service, attempt);
    }
    if (registered && finishing) {
      Applications.as(identity, () -> service.finishApplicationMaster(FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", "")));
    } else if (registered) {
      allocate(service);
    }
  }

  private void forgetContainers() {
    held.clear();
    running.clear();
  }

  private void register(ApplicationMasterService service, RMAppAttempt attempt) throws Exception {
    identity = UserGroupInformation.createRemoteUser(attemptId.toString());
    identity.addTokenIdentifier(attempt.getAMRMToken().decodeIdentifier());
    Applications.as(identity, () -> service.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("localhost", -1, "")));
    registered = true;
    responseId = 0;
    asked = 0;
  }

  private void allocate(ApplicationMasterService service) throws Exception {
    int missing = spec.Containers() - held.size();
    List<ResourceRequest> asks = new ArrayList<>();
    if (missing != asked) {
      asks.add(ResourceRequest.newInstance(Priority.newInstance(1), ResourceRequest.ANY, resourceOf(spec.Container()), missing));
    }
    AllocateRequest request = AllocateRequest.newInstance(responseId, 0, asks, new ArrayList<>(surplus), null);
    AllocateResponse response;
    try {
      response = Applications.as(identity, () -> service.allocate(request));
    } catch (ApplicationMasterNotRegisteredException afterRestart) {
      registered = false;
      return;
    }
    responseId = response.getResponseId();
    surplus.clear();
    asked = missing - response.getAllocatedContainers().size();
    for (NMToken token : response.getNMTokens()) {
      nodeTokens.put(token.getNodeId(), token.getToken());
    }
    response.getCompletedContainersStatuses().forEach(status -> {
      held.remove(status.getContainerId());
      running.remove(status.getContainerId());
    });
    for (Container container : response.getAllocatedContainers()) {
      if (held.size() == spec.Containers() || !start(container)) {
        surplus.add(container.getId());
      }
    }
  }

  private boolean start(Container container) throws Exception {
    NodeManager node = nodes.get(container.getNodeId());
    if (node == null) {
      return false;
    }
    UserGroupInformation caller = UserGroupInformation.createRemoteUser(attemptId.toString());
    caller.addTokenIdentifier(ConverterUtils.convertFromYarn(nodeTokens.get(container.getNodeId()), (Text) null).decodeIdentifier());
    var request = StartContainersRequest.newInstance(List.of(StartContainerRequest.newInstance(launchContext(), container.getContainerToken())));
    var failures = Applications.as(caller, () -> node.getNMContext().getContainerManager().startContainers(request)).getFailedRequests();
    if (failures != null && !failures.isEmpty()) {
      System.err.println("start: " + failures);
      return false;
    }
    held.put(container.getId(), container.getNodeId());
    return true;
  }
}
