target_sources(inlay_inlay PRIVATE
  adopt.cpp builder.cpp changes.cpp checks.cpp column.cpp command_queue.cpp commands.cpp
  conversion.cpp destroy.cpp edits.cpp entity.cpp hooks.cpp image.cpp kept_matches.cpp kind.cpp
  loop.cpp match_cache.cpp messages.cpp names.cpp observers.cpp placement.cpp poison.cpp pool.cpp
  queries.cpp replacement.cpp reserve.cpp resources.cpp restore.cpp rows.cpp selection.cpp
  shrink.cpp slice_list.cpp snapshot.cpp spawn.cpp state.cpp thread_buffer.cpp types.cpp
  value_store.cpp values.cpp vector_path.cpp versions.cpp views.cpp world.cpp)
