package kube

// A scheduler with many jobs reads again only the namespaces in which pods, claims or events have changed.

func (m *mirror) stir(namespace string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stirred[namespace] = true
}

// TakeStirred returns the namespaces whose pods may tell something else than at its last call, unless all may. It has one caller.
func (ps *Pods) TakeStirred() (namespaces map[string]bool, all bool) {
	m := ps.mirror
	for name, is := range ps.sites {
		if was, known := m.sites[name]; !known || is.pool != was.pool || is.Ready != was.Ready || is.GPU != was.GPU {
			m.stirOn(name)
		}
	}
	for name := range m.sites {
		if _, stays := ps.sites[name]; !stays {
			m.stirOn(name)
		}
	}
	m.sites = ps.sites

	m.mu.Lock()
	defer m.mu.Unlock()
	namespaces, all = m.stirred, m.allStirred
	m.stirred, m.allStirred = map[string]bool{}, false
	return namespaces, all
}

func (m *mirror) stirOn(node string) {
	for _, p := range m.pods.on(node) {
		m.stir(p.Namespace)
	}
}

// Namespaces lists those with pods that are marked as a queue's.
func (ps *Pods) Namespaces() []string { return ps.mirror.pods.cache.IndexKeys(namespaceIndex) }

// In returns the pods of one namespace, with an account of their own.
func (ps *Pods) In(namespace string) *Pods {
	own := *ps
	own.namespace, own.charged, own.awaited, own.surplus = namespace, map[string]bool{}, map[string]bool{}, nil
	return &own
}
