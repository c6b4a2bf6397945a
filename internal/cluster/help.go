package cluster

// Help is a scheduler's own wording for the pages, with commands and names in
// backticks. Where a text is empty, a page says what holds for any scheduler on Kubernetes.
type Help struct {
	// NodeList is where a list of nodes comes from, such as a command. It is no whole sentence.
	NodeList string
	// Address and User say what to give for those settings, if the scheduler is reached by its address.
	Address, User string
	// Selector gives an example of a pool's label selector.
	Selector string
	// Enforcement says how the plan comes to be enforced.
	Enforcement string
	// Install says what to do with the downloaded file, where Allot does not write to the scheduler.
	Install string
	// Uninstall says what stays in the cluster after the plan is uninstalled.
	Uninstall string
	// BoundPolicies says whose work a user policy covers in a queue's own namespaces.
	// BoundPoliciesBySubmitter takes its place where the cluster knows who submits work.
	BoundPolicies, BoundPoliciesBySubmitter string
}
