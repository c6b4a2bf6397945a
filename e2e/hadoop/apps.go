package hadoop

import "context"

// App is an application that keeps its containers running until it is ended, and asks again for those it loses.
type App struct {
	Name, User string
	// Queue is a leaf's name or its whole path.
	Queue string
	// Label is the partition that it asks for. Without one it gets the queue's default.
	Label      string
	Containers int
	// Container is what each container asks for.
	Container Resources
	// Master is what the ApplicationMaster's own container asks for. If it is nil, the master is unmanaged and takes no room.
	Master          Resources
	Priority        int
	LifetimeSeconds int64
}

// Event is how an application stands after a change.
type Event struct {
	ID, Name string
	// Nodes has the node of each container whose process has started, the master's aside.
	Nodes []string
	Ended bool
}

// Submit submits an application as its user, and returns its ID once the scheduler has accepted it.
func (c *Cluster) Submit(ctx context.Context, app App) (id string, err error) {
	err = c.call(ctx, "/applications/submit", app, &id)
	return id, err
}

// Kill kills an application, and does not wait.
func (c *Cluster) Kill(ctx context.Context, id string) error {
	return c.call(ctx, "/applications/kill", id, nil)
}

// Finish has an application's master report success, and does not wait.
func (c *Cluster) Finish(ctx context.Context, id string) error {
	return c.call(ctx, "/applications/finish", id, nil)
}

// Events returns what has happened to applications, in order, leaving out the first few.
func (c *Cluster) Events(ctx context.Context, skip int) (events []Event, err error) {
	err = c.call(ctx, "/applications/events", skip, &events)
	return events, err
}

// Running returns the nodes of the running containers of each application that has some, by its ID.
func (c *Cluster) Running(ctx context.Context) (map[string][]string, error) {
	events, err := c.Events(ctx, 0)
	running := map[string][]string{}
	for _, event := range events {
		running[event.ID] = event.Nodes
		if len(event.Nodes) == 0 {
			delete(running, event.ID)
		}
	}
	return running, err
}
