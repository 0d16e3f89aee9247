target_sources(inlay_inlay PRIVATE
  assign.cpp auxiliary.cpp by_name.cpp check.cpp clone.cpp compare.cpp define.cpp
  defined_values.cpp draft.cpp enums.cpp fill.cpp local_types.cpp math_types.cpp naming.cpp
  places.cpp print.cpp property.cpp registry.cpp scalars.cpp schema.cpp steps.cpp text_types.cpp
  type.cpp upgrade.cpp value.cpp value_text.cpp walk.cpp)
