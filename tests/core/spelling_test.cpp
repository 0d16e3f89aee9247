// The signatures here are literal, so that each compiler checks the reading of the others'. Those
// of g++ and clang were printed by them. MSVC's follow the form that it is known to print.
#include <gmock/gmock.h>
#include <inlay/core/detail/spelling.hpp>

#include <string>
#include <vector>

#include "support/type_names.hpp"

namespace {

using inlay::detail::Spelled;

std::string parse(const std::string& signature, Spelled what) {
  std::vector<char> text(signature.size());
  return {text.data(), inlay::detail::parse_signature(signature.c_str(), what, text.data())};
}

std::string type_from_gcc(const std::string& type) {
  return parse(
      "constexpr const char* inlay::detail::spelling::signature_with() [with T = " + type + ']',
      Spelled::type);
}

std::string type_from_clang(const std::string& type) {
  return parse("const char *inlay::detail::spelling::signature_with() [T = " + type + ']',
               Spelled::type);
}

std::string type_from_msvc(const std::string& type) {
  return parse(
      "const char *__cdecl inlay::detail::spelling::signature_with<" + type + ">(void) noexcept",
      Spelled::type);
}

TEST(Spelling, OfATypeIsTheSameFromEveryCompiler) {
  const struct {
    const char *common, *gcc, *clang, *msvc;
  } types[] = {
      {"game::Body", "game::Body", "game::Body", "struct game::Body"},
      {"Ore", "Ore", "Ore", "enum Ore"},
      {"Bits", "Bits", "Bits", "union Bits"},
      {"unsigned int", "unsigned int", "unsigned int", "unsigned int"},
      {"subclass::structure", "subclass::structure", "subclass::structure",
       "class subclass::structure"},
      {"{anonymous}::Hit", "{anonymous}::Hit", "(anonymous namespace)::Hit",
       "struct `anonymous-namespace'::Hit"},
      {"Box<Box<Likes>>", "Box<Box<Likes> >", "Box<Box<Likes>>",
       "class Box<class Box<struct Likes> > "},
      {"Box<lambda_maker>", "Box<lambda_maker>", "Box<lambda_maker>",
       "class Box<struct lambda_maker> "},
      {"std::filesystem::path", "std::filesystem::__cxx11::path", "std::__1::filesystem::path",
       "class std::filesystem::path"},
      {"std::vector<int>", "std::vector<int, std::allocator<int> >", "std::vector<int>",
       "class std::vector<int,class std::allocator<int> > "},
      {"std::basic_string<char>",
       "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >",
       "std::__1::basic_string<char, std::__1::char_traits<char>, std::__1::allocator<char>>",
       "class std::basic_string<char,struct std::char_traits<char>,class std::allocator<char> > "},
      {"Grid::{unnamed}", "Grid::<unnamed union>",
       "Grid::(unnamed union at C:\\Program Files (x86)\\a.cpp:5:2)",
       "union Grid::<unnamed-type-cell>"},
      {"Box<{lambda}>", "Box<<lambda(int)> >", "Box<(lambda at a.cpp:7:32)>",
       "struct Box<class <lambda_1> > "}};
  for (const auto& type : types) {
    EXPECT_EQ(type_from_gcc(type.gcc), type.common);
    EXPECT_EQ(type_from_clang(type.clang), type.common);
    EXPECT_EQ(type_from_msvc(type.msvc), type.common);
  }
  EXPECT_EQ(type_from_clang("Vec::(anonymous union at a.cpp:3:3)"), "Vec::{anonymous}");
  EXPECT_EQ(type_from_msvc("union Vec::<unnamed-tag>"), "Vec::{anonymous}");
  EXPECT_EQ(type_from_gcc("void (*)(int)"), "void (*)(int)");
  EXPECT_EQ(type_from_gcc("int [3]"), "int [3]");
  EXPECT_EQ(type_from_gcc("std::vector<int, my::allocator<int> >"),
            "std::vector<int, my::allocator<int>>");
}

TEST(Spelling, TellsATypeThatIsLocalAndHowTheSourceWritesIt) {
  using namespace inlay::detail;
  for (const char* local :
       {"main()::Hit", "game::Gun::fire(int) const &::Hit", "main()::<lambda(int)>::Hit",
        "game::Gun<int>::fire<double>(double)::Hit", "{anonymous}::Hit"}) {
    EXPECT_TRUE(is_local_name(type_from_gcc(local))) << local;
    EXPECT_EQ(as_in_source(type_from_gcc(std::string("game::Box<") + local + '>')),
              "game::Box<Hit>");
    EXPECT_EQ(unqualified(type_from_gcc(local)), "Hit");
  }
  EXPECT_FALSE(is_local_name(type_from_gcc("std::function<void()>")));
  EXPECT_EQ(unqualified(type_from_msvc("struct game::Box<struct game::Hit> ")), "Box");

  EXPECT_TRUE(is_local_rtti_name("Z4mainE3Hit"));
  EXPECT_TRUE(is_local_rtti_name("struct `int __cdecl main(void)'::`2'::Hit"));
  EXPECT_FALSE(is_local_rtti_name("N4game3HitE"));
  EXPECT_FALSE(is_local_rtti_name("struct Zone"));
}

TEST(Spelling, OfAFieldIsItsLastName) {
  for (const char* signature :
       {"constexpr const char* inlay::detail::field_signature() [with T = game::Body; auto Address "
        "= "
        "FieldAddress<const volatile void*>{((const volatile void*)(& "
        "hollow<game::Body>.Hollow<game::Body>::value.game::Body::mass2))}]",
        "const char *inlay::detail::field_signature() [T = game::Body, Address = "
        "FieldAddress<const volatile void *>{&hollow.value.mass2}]",
        "const char *inlay::detail::field_signature() [T = game::Body, Address = "
        "FieldAddress<const volatile void *>{&hollow.value.mass2[0][0]}]",
        "const char *__cdecl inlay::detail::field_signature<struct game::Body,struct "
        "inlay::detail::FieldAddress<float const *>{const float*:&hollow<struct "
        "game::Body>->value->mass2}>(void) noexcept"}) {
    EXPECT_EQ(parse(signature, Spelled::field), "mass2") << signature;
  }
}

TEST(Spelling, OfAnEnumsValuesHasTheNamesOfThoseThatHaveOne) {
  for (const char* signature :
       {"constexpr const char* inlay::detail::values_signature() [with auto ...V = {(Box<int, "
        "char>::Ore)-1, Box<int, char>::Ore::ice, 0, <unnamed>::iron2}]",
        "const char *inlay::detail::values_signature() [V = <(Box<int, char>::Ore)-1, Box<int, "
        "char>::Ore::ice, 0, (anonymous namespace)::iron2>]",
        "const char *__cdecl inlay::detail::values_signature<(enum Box<int,char>::Ore)0xffffffff,"
        "Box<int,char>::Ore::ice,0xa,`anonymous-namespace'::iron2>(void) noexcept"}) {
    EXPECT_EQ(parse(signature, Spelled::enumerators), ",ice,,iron2,") << signature;
  }
}

}  // namespace
