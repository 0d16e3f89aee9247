# cmake -DROOT=folder -P layers.cmake
# Checks the layers that docs/architecture.md describes.
cmake_minimum_required(VERSION 3.25)
set(kernel core schedule relation spatial)
set(above reflect dynamic io sql history net inspect)

# forbid(WHY PATTERN [EXCEPT PATTERN] IN GLOB...): no line of those files may match.
function(forbid why pattern)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" EXCEPT IN)
  list(TRANSFORM arg_IN PREPEND "${ROOT}/")
  file(GLOB_RECURSE files ${arg_IN})
  if(NOT files)
    message(SEND_ERROR "there are no files at ${arg_IN}")
  endif()
  foreach(file IN LISTS files)
    file(STRINGS "${file}" lines REGEX "${pattern}")
    if(arg_EXCEPT)
      list(FILTER lines EXCLUDE REGEX "${arg_EXCEPT}")
    endif()
    if(lines)
      message(SEND_ERROR "${file}: ${why}: ${lines}")
    endif()
  endforeach()
endfunction()

set(later ${kernel} ${above})
list(JOIN later "|" modules)
set(not_mpi include/inlay/inlay.hpp)
foreach(module IN LISTS later)
  list(APPEND not_mpi src/${module}/*pp include/inlay/${module}/*pp)
endforeach()
forbid("a public header includes no dependency and nothing from src"
       "^#include (\"|<[^>]*\\.h>|<nlohmann|<pugixml|<oneapi|<tbb)" EXCEPT "<pybind11/|<mpi\\.h>" IN include/*.hpp)
forbid("only python.hpp includes pybind11, and no header includes that" "^#include <(pybind11/|inlay/python)"
       IN include/inlay/*/*.hpp include/inlay/inlay.hpp src/*pp)
forbid("a program includes only public headers" "^#include (<inlay/[a-z]+/detail/|\"(support|${modules})/)"
       IN app/*pp cli/*pp games/*pp examples/*pp python/*pp starter/*pp)
forbid("so does the mpi module" "^#include (<inlay/[a-z]+/detail/|\")" EXCEPT "[\"/]mpi/"
       IN src/mpi/*pp include/inlay/mpi/*pp)
forbid("no other module knows of MPI" "^#include <(inlay/)?mpi[./]" IN ${not_mpi})
forbid("only games use the games' shared code" "^#include \"(common|kit)/" IN app/*pp cli/*pp bench/*pp)
forbid("support uses nothing of Inlay but its errors and handles" "^#include (<inlay/|\")"
       EXCEPT "\"support/|<inlay/core/(error|result|entity|detail/config|detail/spelling)\\.hpp>" IN src/support/*pp)

list(POP_FRONT later module)
while(later)
  list(JOIN later "|" names)
  forbid("a module includes only those before it" "^#include [<\"](inlay/)?(inlay\\.hpp|(${names})[/.])"
         IN src/${module}/*pp include/inlay/${module}/*pp include/inlay/${module}.hpp)
  list(POP_FRONT later module)
endwhile()

# The kernel's own headers are installed for its templates, so the compiler would allow these.
set(kernel_names "State|state_of|Storage|StorageRef|Internals|Column|column_of|Page|page_of|segment_of")
foreach(module IN LISTS above)
  forbid("above the kernel, a module includes only public headers, support and others' internal"
         "^#include (\"|<inlay/[a-z]+/detail/)"
         EXCEPT "[\"/]${module}/|\"(support|embedded|[a-z]+/internal)/" IN src/${module}/*pp)
  forbid("how the kernel stores a world does not show above it"
         "^[^/\"]*(^|[^A-Za-z_])(${kernel_names}|ColumnHead|KindRecord)[^A-Za-z_]|(<<|>>) 12[^0-9]"
         IN src/${module}/*pp include/inlay/${module}/*pp include/inlay/${module}.hpp)
endforeach()
forbid("nor does it show in the kernel's interface" "(^|[^A-Za-z_])(State|Storage|Column|Page)[^A-Za-z_]"
       IN src/core/internal/*pp src/schedule/internal/*pp src/relation/internal/*pp)
forbid("an internal header includes no private one" "^#include \""
       EXCEPT "\"(support|[a-z]+/internal)/" IN src/*/internal/*pp)
