target_sources(inlay_inlay PRIVATE
  adopt.cpp builder.cpp checks.cpp column.cpp command_queue.cpp commands.cpp destroy.cpp
  entity.cpp erased.cpp image.cpp kind.cpp lane.cpp loop.cpp messages.cpp names.cpp nearest.cpp
  observers.cpp placement.cpp poison.cpp pool.cpp replacement.cpp reserve.cpp resources.cpp
  restore.cpp shrink.cpp snapshot.cpp spawn.cpp state.cpp text.cpp types.cpp values.cpp
  vector_path.cpp versions.cpp world.cpp)
