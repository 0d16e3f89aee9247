target_sources(inlay_inlay PRIVATE
  cell_list.cpp cell_table.cpp kd_tree.cpp neighbour_table.cpp spatial_errors.cpp)
