#pragma once

// What a plot shows, apart from how it is drawn.

#include <string>
#include <vector>

#include "galvo/fit.hpp"
#include "galvo/modes.hpp"
#include "galvo/sweep.hpp"
#include "graphics/canvas/picture.hpp"

namespace galvo::plotting {

using picture::Point;

struct Axis {
  std::string name;
  std::string unit;
  bool logarithmic = false;
  friend bool operator==(const Axis&, const Axis&) = default;
};

enum class Mark : std::uint8_t {
  Line,
  DottedLine,  ///< A line with a dot at each point.
  Dot,
  Cross,
  Ring,
  Area,  ///< The points outline it.
};

struct Series {
  std::string name;
  std::vector<Point> points;  ///< One that is not finite leaves a gap.
  Mark mark = Mark::Line;
  std::size_t colour = 0;
  double size = 1;  ///< Of its rings. Those of two series differ, so that neither hides the other.
  bool dashed = false;
  bool directed = false;  ///< Whether arrowheads show the way that its line runs.
};

/// A few words beside a point.
struct Note {
  Point at;
  std::string text;
  std::size_t colour = 0;
};

/// A line across a panel, at a value of one of its axes.
struct Level {
  double value = 0;
  bool of_x = false;
  std::string text;
};

struct Panel {
  Axis x;
  Axis y;
  std::vector<Series> series;
  bool plane = false;  ///< Whether its x is a signal too. It is then taller, and has its own scale.
  std::vector<Note> notes = {};
  std::vector<Level> levels = {};
  bool equal =
      false;  ///< Whether a unit is as long on one axis as on the other, so a circle is round.
};

using Figure = std::vector<Panel>;

/// How many stretches a long curve is cut into. Each keeps its ends and its extremes.
constexpr std::size_t usual_detail = 1500;

/// Some columns of a table, with no peak of any of them lost, in about 4 rows a stretch.
[[nodiscard]] std::vector<std::vector<double>> thinned(const Table& table,
                                                       const std::vector<std::size_t>& columns,
                                                       std::size_t detail);

// Each of these throws InputError if there would be too many curves or panels to read.
[[nodiscard]] Figure waveforms(const Table& table, std::size_t detail = usual_detail);
[[nodiscard]] Figure portraits(const Table& table, const std::string& against);
/// The units of the `responses` are the references of their gains in dB.
[[nodiscard]] Figure bode(const Table& table, std::size_t detail = usual_detail,
                          const std::vector<Column>& responses = {});
[[nodiscard]] Figure spectra(const Table& table, std::size_t detail = usual_detail);
[[nodiscard]] Figure data_and_fit(const Table& table);
[[nodiscard]] Figure poles_and_zeros(const ModeResult& result);
[[nodiscard]] Figure sweep_figure(const SweepResult& result);
/// Figures of the same signals, each under a name, with a panel for each signal.
[[nodiscard]] Figure overlaid(const std::vector<std::pair<std::string, Figure>>& figures);

/// The place of a series in a panel.
struct Layer {
  std::size_t series = 0;
  bool pale = false;  ///< Whether it swings so often that it would fill a band with solid colour.
};
/// From the back to the front. Fast curves go behind slow ones.
[[nodiscard]] std::vector<Layer> layers_of(const Panel& panel);

/// Says how often each root is repeated.
void note_repeats(Panel& panel, const Series& roots);

/// @throws InputError if there are too many.
void check_count(std::size_t curves, std::size_t panels);
/// Whether the values are positive, and nearer to equal ratios than to equal steps.
[[nodiscard]] bool looks_logarithmic(std::vector<double> values);
[[nodiscard]] std::vector<Point> zipped(const std::vector<double>& x, const std::vector<double>& y);

[[nodiscard]] picture::Picture paint(const Figure& figure, const std::string& title);
/// The first few curves, small, in Braille dots.
[[nodiscard]] std::string paint_in_text(const Figure& figure);

}  // namespace galvo::plotting
