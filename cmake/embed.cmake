# inlay_embed(TARGET FILE...): compiles files into a target. For "things.xml", its sources can include
# "embedded/things_xml.hpp", which has `std::string_view embedded::things_xml`.
function(inlay_embed target)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER "${name}" name)
    file(READ "${file}" digits HEX)
    string(LENGTH "${digits}" size)
    math(EXPR size "${size} / 2")
    string(REGEX REPLACE "(..)" "\\\\x\\1" escapes "${digits}")
    string(REPLACE "\\x0a" "\\n\"\n\"" escapes "${escapes}")
    file(CONFIGURE OUTPUT "embedded/${name}.hpp" @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace embedded {
inline constexpr std::string_view @name@{"@escapes@", @size@};
}
]])
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
