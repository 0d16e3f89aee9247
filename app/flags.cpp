#include "app/flags.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <iostream>
#include <limits>

namespace app {
namespace {

std::string list(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : ", ") + word;
  return text;
}

const std::string* find_choice(const std::vector<std::string>& choices, const std::string& text) {
  const auto found = std::ranges::find_if(choices, [&](const std::string& choice) {
    return std::ranges::equal(choice, text, [](unsigned char a, unsigned char b) {
      return std::tolower(a) == std::tolower(b);
    });
  });
  return found == choices.end() ? nullptr : &*found;
}

[[noreturn]] void refuse(const std::string& name, const std::string& text,
                         const std::string& expected) {
  throw CLI::ValidationError(name, "expected " + expected + ", not '" + text + "'");
}

}  // namespace

struct Flags::Parser : CLI::App {
  using CLI::App::App;
};

Flags::Flags(const std::string& program, const std::string& description)
    : parser_(std::make_unique<Parser>(description, program)) {
  parser_->set_help_flag("-h,--help", "Print this help and exit");
  parser_->allow_extras();  // So that `parse` can name the first, in its own words.
}

Flags::~Flags() = default;

void Flags::add_switch(const std::string& name, bool& value, const std::string& help) {
  parser_->add_flag(name, value, help)->disable_flag_override();
}

// CLI11 only ever sees text: its own conversions read "010" as 8 and let "-1" wrap.
void Flags::add(const std::string& name, const std::string& placeholder, const std::string& help,
                const std::string& expected, const Reader& read) {
  const auto store = [=](const std::string& text) {
    // CLI11 would take the next flag for a value that was left out.
    if ((name.starts_with("--") && text.starts_with("--")) || !read(text))
      refuse(name, text, expected);
  };
  parser_->add_option_function<std::string>(name, store, help)->type_name(placeholder);
}

void Flags::add_text(const std::string& name, std::string& value, const std::string& placeholder,
                     const std::string& help) {
  add(name, placeholder, value.empty() ? help : help + " (default " + value + ")", placeholder,
      [&value](const std::string& text) {
        if (!text.empty()) value = text;
        return !text.empty();
      });
}

void Flags::add_texts(const std::string& name, std::vector<std::string>& values,
                      const std::string& placeholder, const std::string& help) {
  parser_->add_option(name, values, help)->type_name(placeholder);
}

void Flags::add_choice(const std::string& name, std::string& value,
                       const std::vector<std::string>& choices, const std::string& help) {
  add(name, "NAME", help + " (" + list(choices) + (value.empty() ? "" : "; default " + value) + ")",
      "one of " + list(choices), [&value, choices](const std::string& text) {
        const std::string* const choice = find_choice(choices, text);
        if (choice) value = *choice;
        return choice != nullptr;
      });
}

void Flags::add_choices(const std::string& name, std::vector<std::string>& values,
                        const std::vector<std::string>& choices, const std::string& help) {
  const auto store = [&values, name, choices](const std::vector<std::string>& texts) {
    values.clear();
    for (const std::string& text : texts) {
      const std::string* const choice = find_choice(choices, text);
      if (!choice) refuse(name, text, "one of " + list(choices));
      values.push_back(*choice);
    }
  };
  parser_
      ->add_option_function<std::vector<std::string>>(name, store,
                                                      help + " (" + list(choices) + ")")
      ->type_name("NAME");
}

void Flags::require(const std::string& name) { parser_->get_option(name)->required(); }

void Flags::exclude(const std::string& name, const std::string& other) {
  parser_->get_option(name)->excludes(parser_->get_option(other));
}

void Flags::set_footer(const std::string& text) { parser_->footer(text); }

std::optional<int> Flags::parse(int argc, const char* const* argv) {
  return parse(argc, argv, std::cout, std::cerr);
}

std::optional<int> Flags::parse(int argc, const char* const* argv, std::ostream& out,
                                std::ostream& err) {
  std::string problem;
  try {
    parser_->parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    out << parser_->help();
    return 0;
  } catch (const CLI::ParseError& error) {
    problem = error.what();
    if (problem.ends_with(" missing")) {
      problem = problem.substr(0, problem.find(':')) + " needs a value";
    }
  }
  // A misspelt flag comes first, since it is the likely cause of any other problem.
  for (const std::string& extra : parser_->remaining()) {
    if (extra == "--") continue;
    problem = (extra.starts_with('-') ? "unknown flag '" : "unexpected argument '") + extra + "'";
    break;
  }
  if (problem.empty()) return std::nullopt;

  const std::string& program = parser_->get_name();
  err << program << ": " << problem << "\nRun '" << program << " --help' for the options.\n";
  return usage_error;
}

bool Flags::given(const std::string& name) const { return parser_->count(name) > 0; }

}  // namespace app
