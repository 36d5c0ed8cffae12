#include "analysis/graphs/graph_source.hpp"
#include "base/encoding.hpp"
#include "galvo/convert.hpp"
#include "galvo/picture.hpp"
#include "graphics/blocks/block_diagram.hpp"
#include "graphics/canvas/tikz.hpp"
#include "graphics/plot/figure.hpp"
#include "graphics/plot/loops.hpp"
#include "graphics/schematic/bond_diagram.hpp"
#include "graphics/sketch/graph_sketch.hpp"
#include "studies/variation.hpp"

namespace galvo {
namespace {

std::string write(const picture::Picture& picture, ImageFormat format, const std::string& title) {
  if (format == ImageFormat::Svg) return write_svg(picture, title);
  if (format == ImageFormat::Png) return write_png(picture);
  if (format == ImageFormat::Pdf) return write_pdf(picture);
  throw InputError("this picture cannot be written in that format",
                   "any can be SVG, PNG or PDF; a diagram can also be TikZ, and a schematic or a "
                   "bond graph DOT");
}

std::string write(const plotting::Figure& figure, const PlotOptions& options) {
  if (options.format == ImageFormat::Text) return paint_in_text(figure);
  return write(paint(figure, options.title), options.format, options.title);
}

plotting::Figure figure_of(const TransientResult& result, const PlotOptions& options) {
  return options.against.empty() ? plotting::waveforms(result.table)
                                 : plotting::portraits(result.table, options.against);
}

plotting::Figure figure_of(const AcResult& result, const PlotOptions& /*options*/) {
  return plotting::bode(result.table, plotting::usual_detail, result.responses);
}

template <class Result>
plotting::Figure figure_of(const Overlay<Result>& runs, const PlotOptions& options) {
  std::vector<std::pair<std::string, plotting::Figure>> figures;
  figures.reserve(runs.size());
  for (const auto& [name, result] : runs) figures.emplace_back(name, figure_of(result, options));
  return plotting::overlaid(figures);
}

/// The model's own bond graph, or else the one that `convert` writes.
bonds::GraphSource graph_source(const Model& model) {
  if (model.network().graph) return bonds::GraphSource(model.network());
  drawing::check_drawable(model.network());
  Sources converted;
  converted.add("<bond graph>", convert(model, {.to = Target::BondGraph}).text);
  return {converted, {}};
}

std::string write(const drawing::BondDiagram& diagram, ImageFormat format,
                  const std::string& title) {
  if (format == ImageFormat::Dot) return bond_dot(diagram, title);
  if (format == ImageFormat::Tikz) return bond_tikz(diagram);
  return write(bond_picture(diagram), format, title);
}

}  // namespace

Variants variants(const Model& model, const Assignment& vary) {
  Variants result;
  const Axis axis = read_axis(Family(model.network(), {}, "--vary"), vary, result.diagnostics);
  plotting::check_count(axis.values.size(), 1);
  result.varied = axis.column;
  result.values = axis.values;
  for (std::size_t k = 0; k < axis.values.size(); ++k)
    result.models.push_back(model.with({.set = {axis.at(k)}}));
  return result;
}

std::string plot(const TransientResult& result, const PlotOptions& options) {
  return write(figure_of(result, options), options);
}
std::string plot(const AcResult& result, const PlotOptions& options) {
  return write(figure_of(result, options), options);
}
std::string plot(const Overlay<TransientResult>& runs, const PlotOptions& options) {
  return write(figure_of(runs, options), options);
}
std::string plot(const Overlay<AcResult>& runs, const PlotOptions& options) {
  return write(figure_of(runs, options), options);
}
std::string plot(const NoiseResult& result, const PlotOptions& options) {
  return write(plotting::spectra(result.table), options);
}
std::string plot(const ModeResult& result, const PlotOptions& options) {
  return write(plotting::poles_and_zeros(result), options);
}
std::string plot(const Margins& result, const PlotOptions& options) {
  return write(plotting::nyquist_figure(result), options);
}
std::string plot(const RootLocus& result, const PlotOptions& options) {
  return write(plotting::locus_figure(result), options);
}
std::string plot(const SweepResult& result, const PlotOptions& options) {
  return write(plotting::sweep_figure(result), options);
}
std::string plot(const FitResult& result, const PlotOptions& options) {
  return write(plotting::data_and_fit(result.table), options);
}

std::string draw(const Model& model, const DrawOptions& options) {
  using namespace drawing;
  if (options.numbered && options.diagram != Diagram::BondGraph)
    throw InputError("only a bond graph has bonds to number",
                     "draw the bond graph, or leave that option out");
  if (options.open && options.diagram == Diagram::Blocks)
    throw InputError("a block diagram has no instances to open", "leave that option out");
  if (options.symbols &&
      (options.diagram != Diagram::Schematic || options.format == ImageFormat::Dot))
    throw InputError("only a schematic that galvo lays out can show its values as symbols",
                     "leave that option out");
  if (options.diagram == Diagram::Schematic) {
    if (options.format == ImageFormat::Dot) return schematic_dot(model.network());
    const Look look{options.open, options.symbols};
    const auto placed = sketching::placed_schematic(model.network(), look);
    const Picture picture = placed ? *placed : schematic(model.network(), look).picture;
    return options.format == ImageFormat::Tikz ? write_circuitikz(picture)
                                               : write(picture, options.format, model.title());
  }
  bonds::GraphSource source = graph_source(model);
  if (options.diagram == Diagram::BondGraph) {
    BondDiagram diagram(source.flat(), source.report(), options);
    if (model.network().graph) sketching::honour_places(diagram, model.network().sources);
    return write(diagram, options.format, model.title());
  }
  check_drawable(model.network());
  const Picture blocks = block_picture(signal_blocks(source.flat().netlist, source.report()));
  return options.format == ImageFormat::Tikz ? write_tikz(blocks)
                                             : write(blocks, options.format, model.title());
}

std::optional<std::string> draw_conflict(const std::filesystem::path& file,
                                         const DrawOptions& options, const LoadOptions& loading) {
  std::optional<drawing::BondDiagram> diagram;
  try {
    Sources sources;
    sources.add(file.string(), read_text_file(file), file);
    bonds::GraphSource source(sources, loading);
    sketching::honour_places(diagram.emplace(source.flat(), source.report(), options), sources);
  } catch (const std::runtime_error&) {
    return std::nullopt;  // `load` says what is wrong with it
  }
  if (!diagram->has(drawing::BondDiagram::Mark::Conflict)) return std::nullopt;
  return write(*diagram, options.format, "Causal conflict");
}

}  // namespace galvo
