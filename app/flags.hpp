#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace app {

/// A program's command line. Each option writes to a variable that must outlive `parse`, and whose
/// value beforehand is the default. A name that starts with "--" is a flag; any other name, such
/// as "FILE", is a positional argument.
///
///     app::Flags flags("sheep", "Counts sheep.");
///     int count = 10;
///     flags.add_integer("--count", count, 1, 1000, "How many to count");
///     if (const auto status = flags.parse(argc, argv)) return *status;
class Flags {
 public:
  /// The exit status of a refused command line.
  static constexpr int usage_error = 2;

  Flags(const std::string& program, const std::string& description);
  ~Flags();

  /// A flag that takes no value.
  void add_switch(const std::string& name, bool& value, const std::string& help);

  /// A decimal integer from `min` to `max`, so "010" is ten. A default outside that range stands
  /// for "not given", and is left out of the help.
  template <std::integral T>
  void add_integer(const std::string& name, T& value, std::type_identity_t<T> min,
                   std::type_identity_t<T> max, const std::string& help) {
    const bool has_default = min <= value && value <= max;
    const std::string range = std::to_string(min) + " to " + std::to_string(max);
    add(name, "N",
        help + " (" + range + (has_default ? "; default " + std::to_string(value) : "") + ")",
        "a whole number from " + range, [&value, min, max](const std::string& text) {
          T parsed{};
          const char* const end = text.data() + text.size();
          const auto [stop, error] = std::from_chars(text.data(), end, parsed);
          if (error != std::errc{} || stop != end || parsed < min || parsed > max) return false;
          value = parsed;
          return true;
        });
  }

  /// Any text but an empty one. The help shows `placeholder`, such as "FILE", in its place.
  void add_text(const std::string& name, std::string& value, const std::string& placeholder,
                const std::string& help);

  /// Any number of texts.
  void add_texts(const std::string& name, std::vector<std::string>& values,
                 const std::string& placeholder, const std::string& help);

  /// One of `choices`, in any letter case. `value` gets the spelling that `choices` has.
  void add_choice(const std::string& name, std::string& value,
                  const std::vector<std::string>& choices, const std::string& help);

  /// Any number of `choices`, which replace `values` if at least one is given.
  void add_choices(const std::string& name, std::vector<std::string>& values,
                   const std::vector<std::string>& choices, const std::string& help);

  /// Stores a value, or returns false if it is not what was expected.
  using Reader = std::function<bool(const std::string&)>;

  /// Any other kind of value. A refusal says that it `expected` something else.
  void add(const std::string& name, const std::string& placeholder, const std::string& help,
           const std::string& expected, const Reader& read);

  /// Makes it an error to leave out an option that was added under `name`.
  void require(const std::string& name);

  /// Makes it an error to give both of two options that have been added.
  void exclude(const std::string& name, const std::string& other);

  /// Text for the end of the help.
  void set_footer(const std::string& text);

  /// Returns nothing if the program should go on. Otherwise it has printed the help to stdout, or
  /// the reason for refusing to stderr, and returns the status to exit with.
  [[nodiscard]] std::optional<int> parse(int argc, const char* const* argv);
  [[nodiscard]] std::optional<int> parse(int argc, const char* const* argv, std::ostream& out,
                                         std::ostream& err);

  /// Whether the command line that was parsed has an option that was added under `name`.
  [[nodiscard]] bool given(const std::string& name) const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace app
