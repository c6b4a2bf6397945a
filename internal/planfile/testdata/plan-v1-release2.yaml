version: 1
timeZone: Europe/Berlin
currency: EUR
prices:
  "2026-01-01":
    cpu: 0.01
    gpu: 1
    gpu/A100: 2.5
    memory: 0.004
pools:
  cloud:
    selector: pool=cloud
    tolerations:
      - {key: spot, value: "true", effect: NoSchedule}
    autoscale:
      maxNodes: 4
      node: {gpu: 8, cpu: 96, memory: 1024Gi}
      gpuResource: amd.com/gpu
  default:
    halfLife: 7d
  racks:
    selector: pool=racks
    topology: [zone, rack]
tenants:
  rivals: {}
  team:
    admins: [lead]
    namespaces: [team-nlp]
    budget: {gpuHours: 5000.5, period: quarter}
    allocations:
      default:
        min: {gpu: 75%}
queues:
  ours:
    tenant: team
    members: [ann]
    groups: [nlp]
    serviceAccounts: [team-nlp/pipelines]
    namespaces: [team-nlp]
    defaultIn: [team-nlp]
    quota: {gpu: 6, shared_gpu: 0, cpu: 160, memory: 1280Gi}
    otherAccelerators: none
    maxRunTime: 1d12h
    stopIdle:
      after: 2h
      grace: 30m
    budget: {gpuHours: 10, period: month, whenSpent: hold}
    perMember:
      defaultUser:
        budget: {gpuHours: 200, period: month, whenSpent: hold}
    allocations:
      default:
        min: {gpu: 4}
        policies:
          ann:
            max: {gpu: 3}
  theirs:
    tenant: rivals
    members: [bob]
    quota: {gpu: 8, shared_gpu: 0, cpu: 160, memory: 1280Gi, nvidia.com/mig-1g.10gb: unlimited}
    budget: {gpuHours: 1000, period: month, whenSpent: borrow}
