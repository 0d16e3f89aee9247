# cmake -DROOT=folder -P layers.cmake
# A module includes only those before it. A public header includes no dependency, and the programs
# include only public headers.
cmake_minimum_required(VERSION 3.25)
set(later core schedule relation reflect io sql history net inspect)

# forbid(PATTERN GLOB...): no file that matches may have an include that does.
function(forbid pattern)
  list(TRANSFORM ARGN PREPEND "${ROOT}/")
  file(GLOB_RECURSE files ${ARGN})
  if(NOT files)
    message(SEND_ERROR "there are no files at ${ARGN}")
  endif()
  foreach(file IN LISTS files)
    file(STRINGS "${file}" lines REGEX "^#include ${pattern}")
    if(lines)
      message(SEND_ERROR "${file} may not have ${lines}")
    endif()
  endforeach()
endfunction()

list(JOIN later "|" modules)
forbid("(\"|<[^>]*\\.h>|<nlohmann|<pugixml|<oneapi|<tbb)" include/*.hpp)
forbid("(<inlay/[a-z]+/detail/|\"(${modules})/)" cli/*pp games/*pp examples/*pp)
list(POP_FRONT later module)
while(later)
  list(JOIN later "|" names)
  forbid("[<\"](inlay/)?(inlay\\.hpp|(${names})[/.])" src/${module}/*pp include/inlay/${module}/*pp
         include/inlay/${module}.hpp)
  list(POP_FRONT later module)
endwhile()
