version: 1
queues:
  a: {members: [ann, bob], allocations: {default: {policies: {ann: {weight: 3}, bob: {maxApplications: 1}}}}}
