// The commands that only draw.

#include "pictures.hpp"

#include "commands.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

void refuse_terminal(const Arguments& arguments, const char* example) {
  if (arguments.output.empty() && wants_summary(arguments))
    throw InputError("a terminal cannot show this",
                     std::string("name a file, as in -o ") + example);
}

/// Plots what `analyse` gives for each value of `--vary`.
template <class Options, class Analyse>
Status plot_variants(const Arguments& arguments, Options options, const Analyse& analyse) {
  const auto format = image_format(arguments);
  if (!format || !arguments.measures.empty())
    throw InputError("--vary overlays curves in a plot, and takes no measures",
                     "add -o curves.svg; for a table of measures, use 'galvo sweep'");
  const Model model = open_model(arguments, {".svg", ".png", ".pdf"});
  const Variants all = variants(model, assignments(arguments.vary, "--vary").at(0));
  print(all.diagnostics);
  Overlay<decltype(analyse(model, options))> runs;
  Status status = Done;
  for (std::size_t k = 0; k < all.models.size(); ++k) {
    const std::string name =
        all.varied.name + " = " + format_quantity(all.values[k], all.varied.unit);
    const auto& [_, result] = runs.emplace_back(
        name, with_progress(options.progress, [&] { return analyse(all.models[k], options); }));
    for (Diagnostic each : result.diagnostics) {
      each.message = "at " + name + ", " + each.message;
      print(std::vector{each});
    }
    if constexpr (requires { result.sure; }) status = result.sure ? status : NotSure;
  }
  write_text(plot(runs, {*format, model.title(), arguments.against}), arguments);
  return status;
}

}  // namespace

Status run_overlay(const Arguments& arguments, const TransientOptions& options) {
  return plot_variants(arguments, options, simulate);
}

Status run_overlay(const Arguments& arguments, const AcOptions& options) {
  return plot_variants(arguments, options, ac);
}

std::optional<ImageFormat> image_format(const Arguments& arguments) {
  const std::string format = extension(arguments);
  if (format == ".svg") return ImageFormat::Svg;
  if (format == ".png") return ImageFormat::Png;
  if (format == ".pdf") return ImageFormat::Pdf;
  if (format == ".dot" || format == ".gv") return ImageFormat::Dot;
  if (format == ".tex" || format == ".tikz") return ImageFormat::Tikz;
  return std::nullopt;
}

Status run_draw(const Arguments& arguments) {
  refuse_terminal(arguments, "diagram.svg");
  const std::vector<std::string> formats = {".svg", ".png", ".pdf", ".dot", ".gv", ".tex", ".tikz"};
  const DrawOptions options{arguments.bond_graph ? Diagram::BondGraph
                            : arguments.blocks   ? Diagram::Blocks
                                                 : Diagram::Schematic,
                            image_format(arguments).value_or(ImageFormat::Svg), arguments.numbered,
                            arguments.open, arguments.symbols};
  if (const auto conflict = arguments.bond_graph
                                ? draw_conflict(arguments.file, options, load_options(arguments))
                                : std::nullopt) {
    check_output(arguments, {arguments.file}, formats);
    write_text(*conflict, arguments);
    print(std::vector{
        Diagnostic{Severity::Note, "the drawing has been written, with this conflict marked"}});
  }
  write_text(draw(open_model(arguments, formats, false), options), arguments);
  return Done;
}

Status run_report(const Arguments& arguments) {
  refuse_terminal(arguments, "report.html");
  ReportOptions options{transient_options(arguments).stop, arguments.input};
  const Model model = open_model(arguments, {".html", ".htm"});
  const ReportResult result =
      with_progress(options.progress, [&] { return report(model, options); });
  print(result.diagnostics);
  write_text(result.html, arguments);
  return result.sure ? Done : NotSure;
}

}  // namespace galvo::cli
