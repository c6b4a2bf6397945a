package paths

// Waste ranks the cluster's idle cards.
func (c Cluster) Waste() string { return c.Page("idle-cards") }

// Prometheus has the settings of the cluster's GPU metrics.
func (c Cluster) Prometheus() string { return c.Page("prometheus") }
