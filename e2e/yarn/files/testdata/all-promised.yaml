version: 1
pools:
  gpu: {selector: yarn.io/partition=gpu}
queues:
  a: {members: [ann], allocations: {default: {min: {gpu: 100%, cpu: 100%, memory: 100%}}, gpu: {min: {gpu: 100%}}}}
  b: {members: [bob], allocations: {default: {}, gpu: {}}}
