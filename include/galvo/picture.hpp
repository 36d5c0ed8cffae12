#pragma once

#include <optional>
#include <string>
#include <vector>

#include "galvo/ac.hpp"
#include "galvo/fit.hpp"
#include "galvo/modes.hpp"
#include "galvo/noise.hpp"
#include "galvo/simulate.hpp"
#include "galvo/sweep.hpp"

namespace galvo {

/// A picture is the content of a file. What it looks like may change in any release.
enum class ImageFormat {
  Svg,
  Png,   ///< It needs librsvg at run time; without that, `OutputError` is thrown.
  Text,  ///< Only for plots: the first few curves, for a terminal.
  Dot,   ///< Only for schematics and bond graphs: for Graphviz.
  Tikz,  ///< Only for diagrams. A schematic is written for circuitikz.
  Pdf,   ///< It needs librsvg, as a PNG does.
};

struct PlotOptions {
  ImageFormat format = ImageFormat::Svg;
  std::string title;
  /// For a run: the probe that goes along x in place of time, which gives phase portraits.
  std::string against;
};

// Each of these throws InputError if there are too many curves to read.
/// Waveforms, with one panel a unit.
[[nodiscard]] std::string plot(const TransientResult& result, const PlotOptions& options = {});
/// A Bode plot.
[[nodiscard]] std::string plot(const AcResult& result, const PlotOptions& options = {});
/// Densities of noise, on logarithmic scales.
[[nodiscard]] std::string plot(const NoiseResult& result, const PlotOptions& options = {});
/// Poles and zeros.
[[nodiscard]] std::string plot(const ModeResult& result, const PlotOptions& options = {});
/// Each measure against what was varied, or its histogram if there are tolerances.
[[nodiscard]] std::string plot(const SweepResult& result, const PlotOptions& options = {});
/// The data, with the fit over it.
[[nodiscard]] std::string plot(const FitResult& result, const PlotOptions& options = {});

/// Results with the same probes, each under a name for the legend.
template <class Result>
using Overlay = std::vector<std::pair<std::string, Result>>;
/// One over another, with a panel for each probe.
[[nodiscard]] std::string plot(const Overlay<TransientResult>& runs,
                               const PlotOptions& options = {});
[[nodiscard]] std::string plot(const Overlay<AcResult>& runs, const PlotOptions& options = {});

enum class Diagram { Schematic, BondGraph, Blocks };

struct DrawOptions {
  Diagram diagram = Diagram::Schematic;
  ImageFormat format = ImageFormat::Svg;
  bool numbered = false;  ///< Whether a bond graph shows the numbers of its bonds.
  bool open = false;      ///< Whether it shows what is inside its instances, and all of a repeat.
  bool symbols = false;   ///< Whether a schematic shows its values as symbols, and not as numbers.
};

/// @throws InputError if the model is too large to draw, or a part has no bond graph.
[[nodiscard]] std::string draw(const Model& model, const DrawOptions& options = {});

/// A bond graph that `load` refuses for a causal conflict, with the path of that conflict marked.
/// Nothing if the file is not such a graph.
[[nodiscard]] std::optional<std::string> draw_conflict(const std::filesystem::path& file,
                                                       const DrawOptions& options = {},
                                                       const LoadOptions& loading = {});

struct ReportOptions {
  std::optional<double> stop;  ///< s. If it is not set, the netlist's.
  std::string input;           ///< The source of the frequency response, if there are several.
  ProgressCallback progress;
};

struct ReportResult {
  std::string html;  ///< One page, which needs no network.
  bool sure = true;  ///< False if a result on it may be wrong; the page and `diagnostics` say why.
  std::vector<Diagnostic> diagnostics;
};

/// All that galvo can say of a model. A section that does not apply is left out, with the reason.
/// @throws InputError if the model is ill-posed, or an option is wrong.
[[nodiscard]] ReportResult report(const Model& model, const ReportOptions& options = {});

}  // namespace galvo
