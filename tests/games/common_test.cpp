#include <gmock/gmock.h>
#include <png.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <sstream>

#include "app/flags.hpp"
#include "common/canvas.hpp"
#include "common/png.hpp"
#include "common/session.hpp"

namespace {

using demo::Canvas;
using demo::Color;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// A program with one option of each sort, after it has read a command line.
struct Program {
  explicit Program(std::vector<const char*> arguments) {
    app::Flags flags("sheep", "Counts sheep.");
    demo::add_run_options(flags, run);
    flags.add_integer("--offset", offset, -20, 20, "Where to start");
    flags.add_choice("--format", format, {"table", "csv"}, "How to print");
    flags.add_choices("--breeds", breeds, {"merino", "texel"}, "Which to count");
    flags.add_text("FIELD", field, "NAME", "Where to count");
    flags.require("FIELD");
    arguments.insert(arguments.begin(), "sheep");
    status = flags.parse(static_cast<int>(arguments.size()), arguments.data(), out, err);
  }

  demo::RunOptions run;
  int offset = 3;
  std::string format = "table";
  std::vector<std::string> breeds;
  std::string field;
  std::optional<int> status;
  std::ostringstream out, err;
};

std::string refusal(const std::vector<const char*>& arguments) {
  const Program program(arguments);
  EXPECT_EQ(program.status, app::Flags::usage_error);
  EXPECT_EQ(program.out.str(), "");
  return program.err.str();
}

TEST(Flags, OptionsThatAreLeftOutKeepTheirDefaults) {
  const Program program({"north"});
  EXPECT_EQ(program.status, std::nullopt);
  EXPECT_EQ(program.field, "north");
  EXPECT_EQ(program.offset, 3);
  EXPECT_EQ(program.format, "table");
  EXPECT_FALSE(program.run.headless);
  EXPECT_EQ(program.run.headless_ticks(), 600U);
}

TEST(Flags, EachSortOfOptionIsRead) {
  const Program program({"north", "--headless", "--offset", "-20", "--format=CSV", "--seed",
                         "18446744073709551615", "--breeds", "Texel", "merino"});
  EXPECT_EQ(program.status, std::nullopt);
  EXPECT_TRUE(program.run.headless);
  EXPECT_EQ(program.offset, -20);
  EXPECT_EQ(program.format, "csv");
  EXPECT_EQ(program.run.seed, UINT64_MAX);
  EXPECT_THAT(program.breeds, ElementsAre("texel", "merino"));
}

TEST(Flags, AnOptionCountsAsGivenEvenWithItsDefaultValue) {
  app::Flags flags("sheep", "Counts sheep.");
  demo::RunOptions options;
  demo::add_run_options(flags, options);
  const char* const words[] = {"sheep", "--seed", "1"};
  ASSERT_EQ(flags.parse(3, words), std::nullopt);
  EXPECT_TRUE(flags.given("--seed"));
  EXPECT_FALSE(flags.given("--ticks"));
}

TEST(Flags, ALeadingZeroIsNotOctal) {
  EXPECT_EQ(Program({"north", "--ticks", "010"}).run.headless_ticks(), 10U);
}

TEST(Flags, ABadValueIsRefusedByName) {
  const std::pair<const char*, const char*> cases[] = {
      {"--seed", "-1"},     {"--seed", "18446744073709551616"},
      {"--seed", "12abc"},  {"--seed", "0x10"},
      {"--seed", "1.5"},    {"--seed", "1,000"},
      {"--seed", ""},       {"--ticks", "0"},
      {"--offset", "21"},   {"--offset", "-21"},
      {"--format", "xml"},  {"--breeds", "goat"},
      {"--screenshot", ""}, {"--screenshot", "--headless"}};
  for (const auto& [flag, value] : cases) {
    EXPECT_THAT(refusal({"north", flag, value}),
                AllOf(HasSubstr(flag), HasSubstr("'" + std::string(value) + "'")));
  }
}

TEST(Flags, ABadArgumentIsRefusedByName) {
  EXPECT_THAT(refusal({"north", "--tick", "5"}), HasSubstr("unknown flag '--tick'"));
  EXPECT_THAT(refusal({"north", "south"}), HasSubstr("unexpected argument 'south'"));
  EXPECT_THAT(refusal({"north", "--ticks"}), HasSubstr("--ticks needs a value"));
  EXPECT_THAT(refusal({"north", "--ticks", "1", "--ticks", "2"}), HasSubstr("--ticks"));
  EXPECT_THAT(refusal({"north", "--headless=maybe"}), HasSubstr("headless"));
  EXPECT_THAT(refusal({}), HasSubstr("FIELD"));
}

TEST(Flags, HelpGivesRangesAndDefaults) {
  const Program program({"--help"});
  EXPECT_EQ(program.status, 0);
  EXPECT_EQ(program.err.str(), "");
  EXPECT_THAT(program.out.str(),
              AllOf(HasSubstr("Counts sheep."), HasSubstr("-20 to 20; default 3"),
                    HasSubstr("table, csv; default table")));
}

constexpr Color white{255, 255, 255};

/// The canvas as text, with '#' for any pixel that is not black.
std::string picture(const Canvas& canvas) {
  std::string text;
  for (int y = 0; y < canvas.height(); ++y) {
    if (y != 0) text += ' ';
    for (int x = 0; x < canvas.width(); ++x) text += canvas.at({x, y}) == Color{} ? '.' : '#';
  }
  return text;
}

TEST(Canvas, PaintMixesByItsOpacity) {
  Canvas canvas(1, 1);
  canvas.clear({200, 0, 100});
  canvas.plot({0, 0}, white.faded(0));
  EXPECT_EQ(canvas.at({0, 0}), (Color{200, 0, 100}));
  canvas.plot({0, 0}, Color{0, 200, 100, 64});
  EXPECT_EQ(canvas.at({0, 0}), (Color{150, 50, 100}));
  canvas.plot({0, 0}, Color{1, 2, 3});
  EXPECT_EQ(canvas.at({0, 0}), (Color{1, 2, 3}));
}

TEST(Canvas, LightAddsEachChannelUpToWhite) {
  const auto color = [](int r, int g, int b) {
    const auto channel = [](int value) { return static_cast<std::uint8_t>(std::min(value, 255)); };
    return Color{channel(r), channel(g), channel(b)};
  };
  Canvas canvas(1, 1);
  for (int a = 0; a < 256; ++a) {
    for (int b = 0; b < 256; ++b) {
      canvas.clear(color(a, 255 - a, b));
      canvas.plot({0, 0}, demo::light(color(b, b, 255 - a)));
      ASSERT_EQ(canvas.at({0, 0}), color(a + b, 255 - a + b, b + 255 - a));
    }
  }
}

TEST(Canvas, ShapesAreClippedAtEveryEdge) {
  Canvas canvas(4, 3);
  canvas.fill({-5, -5, 6, 6}, white);
  canvas.fill({3, 2, 100, 100}, white.faded(0.5F));
  canvas.fill({9, 0, 2, 2}, white);
  canvas.plot({-1, 1}, white);
  canvas.plot({4, 0}, white);
  canvas.disc({-50, 1}, 10, white);
  canvas.ring({1, 1}, 30, 2, white);
  canvas.text({0, 3}, "below", white);
  EXPECT_EQ(picture(canvas), "#... .... ...#");
}

TEST(Canvas, LinesIncludeBothEndsAndOutlinesAreHollow) {
  Canvas canvas(8, 3);
  canvas.line({3, 2}, {0, 0}, white);
  canvas.outline({5, 0, 3, 3}, white);
  EXPECT_EQ(picture(canvas), "#....### .##..#.# ...#.###");
}

TEST(Canvas, RoundShapesReachTheirRadius) {
  Canvas canvas(41, 41);
  canvas.disc({20, 20}, 5, white);
  canvas.ring({20, 20}, 15, 3, white);
  for (const demo::Point lit : {demo::Point{20, 20}, {16, 20}, {20, 35}, {8, 11}}) {
    EXPECT_EQ(canvas.at(lit), white);
  }
  for (const demo::Point dark : {demo::Point{26, 20}, {24, 24}, {20, 38}, {5, 5}}) {
    EXPECT_EQ(canvas.at(dark), Color{});
  }

  canvas.clear({});
  canvas.glow({20, 20}, 10, white);
  EXPECT_EQ(canvas.at({20, 20}), white);
  EXPECT_NEAR(canvas.at({25, 20}).r, 63, 2);
  EXPECT_EQ(canvas.at({30, 20}), Color{});
}

TEST(Canvas, EveryPrintableCharacterHasItsOwnGlyph) {
  std::set<std::string> glyphs;
  for (int code = ' '; code <= 127; ++code) {
    Canvas canvas(5, 9);
    canvas.text({0, 0}, std::string(1, static_cast<char>(code)), white);
    EXPECT_TRUE(glyphs.insert(picture(canvas)).second) << code;
  }
  Canvas unknown(5, 9);
  unknown.text({0, 0}, "\xe9", white);
  EXPECT_TRUE(glyphs.contains(picture(unknown)));
}

TEST(Canvas, TextIsScaledAndAligned) {
  Canvas canvas(24, 3);
  canvas.text({24, 0}, "TT", white, 2, demo::Align::right);
  EXPECT_EQ(picture(canvas),
            "..##########..########## ..##########..########## ......##..........##....");
}

TEST(Canvas, AnImpossibleSizeOrPixelIsRefused) {
  EXPECT_THROW(Canvas(0, 10), std::invalid_argument);
  EXPECT_THROW(Canvas(10, Canvas::max_side + 1), std::invalid_argument);
  EXPECT_THROW(static_cast<void>(Canvas(2, 2).at({2, 0})), std::out_of_range);
}

class Png : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path); }

  const std::string path =
      testing::TempDir() + "canvas-" + std::to_string(std::random_device()()) + ".png";
};

TEST_F(Png, HoldsTheCanvasExactly) {
  Canvas canvas(1, 2);
  canvas.plot({0, 0}, Color{1, 2, 3});
  canvas.plot({0, 1}, Color{250, 128, 0});
  demo::save_png(canvas, path);

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  ASSERT_TRUE(png_image_begin_read_from_file(&image, path.c_str()));
  EXPECT_EQ(image.height, 2U);
  image.format = PNG_FORMAT_RGB;
  std::vector<png_byte> rgb(std::size_t{3} * image.width * image.height);
  ASSERT_TRUE(png_image_finish_read(&image, nullptr, rgb.data(), 0, nullptr));
  EXPECT_THAT(rgb, ElementsAre(1, 2, 3, 250, 128, 0));
}

TEST_F(Png, CheckingAPathLeavesItAsItWas) {
  demo::require_writable(path);
  EXPECT_FALSE(std::filesystem::exists(path));
  std::ofstream(path) << "old";
  demo::require_writable(path);
  EXPECT_EQ(std::filesystem::file_size(path), 3U);
}

TEST_F(Png, AnUnwritablePathIsNamedWithItsCause) {
  const std::string missing = path + "/shot.png";
  const auto names_both =
      ThrowsMessage<std::runtime_error>(AllOf(HasSubstr(missing), HasSubstr("No such file")));
  EXPECT_THAT([&] { demo::require_writable(missing); }, names_both);
  EXPECT_THAT([&] { demo::save_png(Canvas(1, 1), missing); }, names_both);
  std::filesystem::create_directory(path);
  EXPECT_THROW(demo::require_writable(path), std::runtime_error);
}

}  // namespace
