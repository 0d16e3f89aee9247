target_sources(inlay_inlay PRIVATE
  assign.cpp auxiliary.cpp by_name.cpp clone.cpp compare.cpp define.cpp defined_values.cpp
  enums.cpp fill.cpp math_types.cpp naming.cpp print.cpp property.cpp registry.cpp scalars.cpp
  schema.cpp steps.cpp type.cpp upgrade.cpp value.cpp value_text.cpp walk.cpp)
