<configuration>
<property><name>yarn.scheduler.capacity.maximum-applications</name><value>500</value></property>
<property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.3</value></property>
<property><name>yarn.scheduler.capacity.minimum-user-limit-percent</name><value>25</value></property>
<property><name>yarn.scheduler.capacity.root.queues</name><value>lab,web,idle</value></property>
<property><name>yarn.scheduler.capacity.root.lab.capacity</name><value>3w</value></property>
<property><name>yarn.scheduler.capacity.root.web.capacity</name><value>1w</value></property>
<property><name>yarn.scheduler.capacity.root.idle.capacity</name><value>1w</value></property>
<property><name>yarn.scheduler.capacity.root.idle.state</name><value>STOPPED</value></property>
<property><name>yarn.scheduler.capacity.root.idle.priority</name><value>9</value></property>
<property><name>yarn.scheduler.capacity.root.idle.accessible-node-labels</name><value> </value></property>
<property><name>yarn.scheduler.capacity.root.web.accessible-node-labels</name><value> </value></property>
<property><name>yarn.scheduler.capacity.root.web.maximum-capacity</name><value>40</value></property>
<property><name>yarn.scheduler.capacity.root.lab.queues</name><value>x,y</value></property>
<property><name>yarn.scheduler.capacity.root.lab.ordering-policy</name><value>priority-utilization</value></property>
<property><name>yarn.scheduler.capacity.root.lab.maximum-application-lifetime</name><value>3600</value></property>
<property><name>yarn.scheduler.capacity.root.lab.default-node-label-expression</name><value>gpu</value></property>
<property><name>yarn.scheduler.capacity.root.lab.accessible-node-labels.gpu.capacity</name><value>1w</value></property>
<property><name>yarn.scheduler.capacity.root.lab.x.capacity</name><value>12.5</value></property>
<property><name>yarn.scheduler.capacity.root.lab.x.priority</name><value>2</value></property>
<property><name>yarn.scheduler.capacity.root.lab.x.ordering-policy</name><value>fair</value></property>
<property><name>yarn.scheduler.capacity.root.lab.x.accessible-node-labels</name><value>*</value></property>
<property><name>yarn.scheduler.capacity.root.lab.x.accessible-node-labels.gpu.capacity</name><value>60</value></property>
<property><name>yarn.scheduler.capacity.root.lab.y.capacity</name><value>87.5</value></property>
<property><name>yarn.scheduler.capacity.root.lab.y.accessible-node-labels</name><value>gpu</value></property>
<property><name>yarn.scheduler.capacity.root.lab.y.accessible-node-labels.gpu.capacity</name><value>40</value></property>
<property><name>yarn.scheduler.capacity.root.lab.y.acl_submit_applications</name><value>ann staff</value></property>
<property><name>yarn.scheduler.capacity.root.lab.y.user-settings.ann.weight</name><value>2</value></property>
</configuration>
