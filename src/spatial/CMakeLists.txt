target_sources(inlay_inlay PRIVATE
  cell_list.cpp cell_table.cpp halo_rules.cpp id_order.cpp kd_tree.cpp neighbour_table.cpp spatial_errors.cpp)
