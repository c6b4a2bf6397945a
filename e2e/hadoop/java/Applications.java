import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.ClientRMService;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.util.Records;

/** Submits applications as their users, and keeps a journal of what becomes of them. */
final class Applications {
  /** See App in the Go package. */
  record Spec(String Name, String User, String Queue, String Label, int Containers,
      Map<String, Long> Container, Map<String, Long> Master, int Priority, long LifetimeSeconds) {}

  /** See Event in the Go package. */
  record Event(String ID, String Name, List<String> Nodes, boolean Ended) {}

  private static final Set<RMAppState> UNDECIDED = Set.of(RMAppState.NEW, RMAppState.NEW_SAVING, RMAppState.SUBMITTED, RMAppState.FINAL_SAVING);

  private final Managers managers;
  private final Nodes nodes;
  private final Path marks;
  private final Map<ApplicationId, Master> masters = new LinkedHashMap<>();
  private final List<Event> journal = new ArrayList<>();

  Applications(Managers managers, Nodes nodes, Path dir) throws Exception {
    this.managers = managers;
    this.nodes = nodes;
    marks = Files.createDirectories(dir.resolve("started"));
  }

  /** Returns the application's ID once the scheduler has accepted it. */
  String submit(Spec spec) throws Exception {
    ResourceManager manager = managers.active();
    ClientRMService service = manager.getClientRMService();
    ApplicationId id = service.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
    Master master = new Master(id, spec, nodes, marks);
    as(UserGroupInformation.createRemoteUser(spec.User()), () -> service.submitApplication(SubmitApplicationRequest.newInstance(submission(id, spec, master))));
    RMApp app = manager.getRMContext().getRMApps().get(id);
    while (UNDECIDED.contains(app.getState())) {
      Thread.sleep(2);
    }
    if (app.getState() == RMAppState.FAILED) {
      throw new YarnException(app.getDiagnostics().toString());
    }
    synchronized (masters) {
      masters.put(id, master);
    }
    return id.toString();
  }

  private static ApplicationSubmissionContext submission(ApplicationId id, Spec spec, Master master) {
    ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationId(id);
    context.setApplicationName(spec.Name());
    context.setQueue(spec.Queue());
    context.setAMContainerSpec(master.launchContext());
    context.setUnmanagedAM(spec.Master() == null);
    if (spec.Master() != null) {
      context.setResource(Master.resourceOf(spec.Master()));
    }
    if (!spec.Label().isEmpty()) {
      context.setNodeLabelExpression(spec.Label());
    }
    if (spec.Priority() != 0) {
      context.setPriority(Priority.newInstance(spec.Priority()));
    }
    if (spec.LifetimeSeconds() > 0) {
      context.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, spec.LifetimeSeconds()));
    }
    return context;
  }

  void kill(String id) throws Exception {
    managers.active().getClientRMService().forceKillApplication(KillApplicationRequest.newInstance(ApplicationId.fromString(id)));
  }

  void finish(String id) {
    synchronized (masters) {
      masters.get(ApplicationId.fromString(id)).finishSoon();
    }
  }

  List<Event> eventsFrom(int first) {
    synchronized (journal) {
      return List.copyOf(journal.subList(first, journal.size()));
    }
  }

  /** Notes losses in one pass and starts in the next, so that the journal has room freed before it is taken. */
  void heartbeatForEver() throws InterruptedException {
    for (; ; Thread.sleep(100)) {
      ResourceManager manager = managers.active();
      if (manager == null) {
        continue;
      }
      List<Master> round;
      synchronized (masters) {
        masters.values().removeIf(Master::hasEnded);
        round = List.copyOf(masters.values());
      }
      for (Master master : round) {
        try {
          master.heartbeat(manager);
        } catch (Exception failure) { // the application has just ended, or the ResourceManager has
          System.err.println("heartbeat: " + failure);
        }
        note(master);
      }
      for (Master master : round) {
        master.lookForStarts();
        note(master);
      }
    }
  }

  private void note(Master master) {
    synchronized (journal) {
      master.change().ifPresent(journal::add);
    }
  }

  /** Calls one of Hadoop's services as its RPC server would for that caller. */
  static <T> T as(UserGroupInformation caller, PrivilegedExceptionAction<T> call) throws Exception {
    try {
      return caller.doAs(call);
    } catch (java.lang.reflect.UndeclaredThrowableException wrapped) {
      throw (Exception) wrapped.getCause();
    }
  }
}
