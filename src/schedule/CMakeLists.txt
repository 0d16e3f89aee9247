target_sources(inlay_inlay PRIVATE
  binding.cpp constraints.cpp entity_locks.cpp event_buffer.cpp event_log.cpp event_tap.cpp
  executor.cpp fixed_step.cpp frame.cpp graph.cpp locals.cpp marks.cpp order.cpp parallel_loop.cpp
  queue_listener.cpp queues.cpp random.cpp report.cpp runner.cpp runtime_systems.cpp schedule.cpp
  states.cpp system.cpp system_registry.cpp trace.cpp tracker.cpp)
