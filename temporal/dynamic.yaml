# Temporal's dynamic configuration, in the form that a full server reads.
# The embedded server is given the first value of each key.

# Hand the first task of a workflow, and its activities, straight back to the calling worker.
system.enableEagerWorkflowStart:
  - value: true
system.enableActivityEagerExecution:
  - value: true

# At the default rate, each step of a workflow waits about 50 ms for the next poll.
history.transferProcessorMaxPollRPS:
  - value: 2000

# By default no timer fires sooner than a second from now.
history.timerProcessorMaxTimeShift:
  - value: 10ms

# One worker has no use for four partitions of a queue, each with its own pollers and memory.
matching.numTaskqueueReadPartitions:
  - value: 1
matching.numTaskqueueWritePartitions:
  - value: 1

# The defaults, 512 goroutines for each queue and 128,000 cached workflows, suit a cluster.
history.transferProcessorSchedulerWorkerCount:
  - value: 32
history.timerProcessorSchedulerWorkerCount:
  - value: 32
history.visibilityProcessorSchedulerWorkerCount:
  - value: 16
history.memoryTimerProcessorSchedulerWorkerCount:
  - value: 8
history.hostLevelCacheMaxSize:
  - value: 256

frontend.enableServerVersionCheck:
  - value: false
