package kubedriver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"github.com/allot-project/allot/e2e/conformance"
)

const (
	kubeletWorkers = 8
	nodeIndex      = "node"
)

// kubelets acts on pods and nodes. In its queue, a name without a namespace is a node's.
type kubelets struct {
	client kubernetes.Interface
	pods   listers.PodLister
	byNode cache.Indexer
	nodes  listers.NodeLister
	queue  workqueue.TypedDelayingInterface[cache.ObjectName]
}

// PlayKubelets stands in for the kubelets and the node controller until ctx ends. No container runs: a pod
// that has a node is running, unless its image is one of those that conformance names, and it goes once it is
// deleted. One whose command is "sleep SECONDS" then succeeds, or exits with the code in its variable EXIT_CODE, of
// which 137 stands for too little memory. One that is past its deadline fails. Nothing starts or ends on a node that is not ready.
func PlayKubelets(ctx context.Context, client kubernetes.Interface) error {
	factory := informers.NewSharedInformerFactory(client, 0)
	pods, nodes := factory.Core().V1().Pods(), factory.Core().V1().Nodes()
	k := &kubelets{client, pods.Lister(), pods.Informer().GetIndexer(), nodes.Lister(), workqueue.NewTypedDelayingQueue[cache.ObjectName]()}
	nodeOf := func(pod any) ([]string, error) { return []string{pod.(*corev1.Pod).Spec.NodeName}, nil } //nolint:errcheck // the informer holds only pods
	if err := pods.Informer().AddIndexers(cache.Indexers{nodeIndex: nodeOf}); err != nil {
		return err
	}
	handler := cache.ResourceEventHandlerFuncs{AddFunc: k.enqueue, UpdateFunc: func(_, obj any) { k.enqueue(obj) }}
	for _, informer := range []cache.SharedIndexInformer{pods.Informer(), nodes.Informer()} {
		if _, err := informer.AddEventHandler(handler); err != nil {
			return err
		}
	}
	context.AfterFunc(ctx, k.queue.ShutDown)
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	for range kubeletWorkers {
		go k.work(ctx)
	}
	return ctx.Err()
}

func (k *kubelets) enqueue(obj any) {
	if name, err := cache.DeletionHandlingObjectToName(obj); err == nil {
		k.queue.Add(name)
	}
}

func (k *kubelets) work(ctx context.Context) {
	for {
		name, ended := k.queue.Get()
		if ended {
			return
		}
		sync := k.syncPod
		if name.Namespace == "" {
			sync = k.syncNode
		}
		if err := sync(ctx, name); err != nil && !apierrors.IsNotFound(err) {
			k.queue.AddAfter(name, conformance.Tick)
		}
		k.queue.Done(name)
	}
}

// hasKubelet is true of the real nodes of a cluster that a test has attached to.
func hasKubelet(node *corev1.Node) bool {
	return node.Status.DaemonEndpoints.KubeletEndpoint.Port != 0 && node.Status.NodeInfo.KubeletVersion != playedVersion
}

func isReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// syncNode taints a node by its state, and has its pods looked at again.
func (k *kubelets) syncNode(ctx context.Context, name cache.ObjectName) error {
	node, err := k.nodes.Get(name.Name)
	if err != nil || hasKubelet(node) {
		return err
	}
	pods, err := k.byNode.ByIndex(nodeIndex, node.Name)
	for _, pod := range pods {
		k.enqueue(pod)
	}
	tainted := node.DeepCopy()
	setTaint(tainted, corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule, node.Spec.Unschedulable)
	setTaint(tainted, corev1.TaintNodeNotReady, corev1.TaintEffectNoSchedule, !isReady(node))
	setTaint(tainted, corev1.TaintNodeNotReady, corev1.TaintEffectNoExecute, !isReady(node))
	if equality.Semantic.DeepEqual(tainted.Spec.Taints, node.Spec.Taints) {
		return err
	}
	_, updateErr := k.client.CoreV1().Nodes().Update(ctx, tainted, metav1.UpdateOptions{})
	return errors.Join(err, updateErr)
}

func setTaint(node *corev1.Node, key string, effect corev1.TaintEffect, wanted bool) {
	matches := func(t corev1.Taint) bool { return t.Key == key && t.Effect == effect }
	if !wanted {
		node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, matches)
	} else if !slices.ContainsFunc(node.Spec.Taints, matches) {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: key, Effect: effect, TimeAdded: new(metav1.Now())})
	}
}

// syncPod takes a pod one step on, if one is due.
func (k *kubelets) syncPod(ctx context.Context, name cache.ObjectName) error {
	pod, err := k.pods.Pods(name.Namespace).Get(name.Name)
	if err != nil || pod.Spec.NodeName == "" {
		return err
	}
	node, err := k.nodes.Get(pod.Spec.NodeName)
	if err != nil || hasKubelet(node) || !isReady(node) {
		return err
	}
	pods := k.client.CoreV1().Pods(pod.Namespace)
	pod = pod.DeepCopy()
	switch runTime, ends := runTimeOf(pod); {
	case pod.DeletionTimestamp != nil:
		return pods.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID}})
	case pod.Status.Phase == corev1.PodPending && pod.Status.StartTime == nil:
		start(pod, node)
	case pod.Status.Phase != corev1.PodRunning || pod.Status.StartTime == nil || !ends:
		return nil
	case time.Since(pod.Status.StartTime.Time) < runTime:
		k.queue.AddAfter(name, runTime-time.Since(pod.Status.StartTime.Time))
		return nil
	default:
		finish(pod)
	}
	_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

// finish gives a pod the status that a kubelet reports once its containers have ended.
func finish(pod *corev1.Pod) {
	var code int32
	for _, variable := range pod.Spec.Containers[0].Env {
		if parsed, err := strconv.ParseInt(variable.Value, 10, 32); err == nil && variable.Name == "EXIT_CODE" {
			code = int32(parsed)
		}
	}
	if hitsDeadline(pod) {
		code, pod.Status.Reason, pod.Status.Message = 143, "DeadlineExceeded", "Pod was active on the node longer than the specified deadline"
	}
	reason := cmp.Or(map[int32]string{0: "Completed", 137: "OOMKilled"}[code], "Error")
	if pod.Status.Phase = corev1.PodSucceeded; code != 0 {
		pod.Status.Phase = corev1.PodFailed
	}
	for i := range pod.Status.ContainerStatuses {
		status := &pod.Status.ContainerStatuses[i]
		status.Ready, status.State = false, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
			ExitCode: code, Reason: reason, StartedAt: *pod.Status.StartTime, FinishedAt: metav1.Now(),
		}}
	}
	setReady(pod, corev1.ConditionFalse)
}

func hitsDeadline(pod *corev1.Pod) bool {
	sleeps, wakes := sleepOf(pod)
	return pod.Spec.ActiveDeadlineSeconds != nil && (!wakes || time.Duration(*pod.Spec.ActiveDeadlineSeconds)*time.Second < sleeps)
}

func runTimeOf(pod *corev1.Pod) (runTime time.Duration, ends bool) {
	if hitsDeadline(pod) {
		return time.Duration(*pod.Spec.ActiveDeadlineSeconds) * time.Second, true
	}
	return sleepOf(pod)
}

func sleepOf(pod *corev1.Pod) (runTime time.Duration, ends bool) {
	command := pod.Spec.Containers[0].Command
	if len(command) != 2 || command[0] != "sleep" {
		return 0, false
	}
	seconds, err := strconv.Atoi(command[1])
	return time.Duration(seconds) * time.Second, err == nil
}

// start gives a pod the status that a kubelet reports once it has tried to start the containers.
func start(pod *corev1.Pod, node *corev1.Node) {
	now, ready := metav1.Now(), corev1.ConditionTrue
	pod.Status.Phase, pod.Status.StartTime = corev1.PodRunning, &now
	for _, container := range pod.Spec.Containers {
		status := corev1.ContainerStatus{Name: container.Name, Image: container.Image}
		switch _, slow := node.Labels[conformance.SlowLabel]; {
		case container.Image == conformance.MissingImage:
			pod.Status.Phase = corev1.PodPending
			status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: "Back-off pulling image " + strconv.Quote(container.Image)}
		case container.Image == conformance.SlowImage && slow:
			pod.Status.Phase = corev1.PodPending
			status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
		case container.Image == conformance.CrashingImage:
			status.RestartCount, status.LastTerminationState.Terminated = 3, &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error"}
			status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: "back-off 40s restarting failed container=" + container.Name}
		default:
			status.Ready, status.Started, status.State.Running = true, new(true), &corev1.ContainerStateRunning{StartedAt: now}
		}
		if !status.Ready {
			ready = corev1.ConditionFalse
		}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
	}
	setReady(pod, ready)
}

func setReady(pod *corev1.Pod, status corev1.ConditionStatus) {
	for _, kind := range []corev1.PodConditionType{corev1.ContainersReady, corev1.PodReady} {
		pod.Status.Conditions = slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: kind, Status: status, LastTransitionTime: metav1.Now()})
	}
}
