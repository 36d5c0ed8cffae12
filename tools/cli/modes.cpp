#include <fmt/format.h>

#include <iostream>

#include "commands.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace galvo::cli {
namespace {

Json pairs(const std::vector<std::complex<double>>& values) {
  Json list = Json::array();
  for (const auto value : values) list.push_back({value.real() + 0.0, value.imag() + 0.0});
  return list;
}

std::string as_json(const ModeResult& result) {
  Json document = {{"poles", pairs(result.poles)}, {"modes", Json::array()}};
  for (const Mode& mode : result.modes) {
    Json energy = Json::object();
    for (const auto& [part, fraction] : mode.energy) energy[part] = fraction;
    document["modes"].push_back({{"pole", pairs({mode.pole})[0]},
                                 {"frequency", mode.frequency},
                                 {"damping", mode.drift ? Json() : Json(mode.damping)},
                                 {"drift", mode.drift},
                                 {"energy", energy}});
  }
  for (const Zeros& each : result.zeros)
    document["zeros"][each.probe] = each.responds ? pairs(each.zeros) : Json();
  document["point"] = point_json(result.point);
  return dump(document);
}

std::string complex_text(std::complex<double> value) {
  if (value.imag() == 0) return format_quantity(value.real(), "");
  return (value.real() == 0 ? "" : format_quantity(value.real(), "") + " ") + "± " +
         format_quantity(value.imag(), "") + "j";
}

std::string holders(const Mode& mode) {
  std::string text;
  std::size_t shown = 0;
  for (const auto& [part, fraction] : mode.energy) {
    if (shown == 4 || (shown > 0 && fraction < 0.01 && !mode.drift)) break;
    text += (shown++ == 0 ? "" : ", ") + part;
    if (!mode.drift) text += fmt::format(" {:.{}f}%", 100 * fraction, fraction < 0.01 ? 1 : 0);
  }
  const bool more =
      shown < mode.energy.size() && (mode.drift || mode.energy[shown].fraction >= 0.01);
  return text + (more ? ", ..." : "");
}

std::string zeros_text(const ModeResult& result) {
  std::string text;
  for (const auto& [probe, zeros, order, responds] : result.zeros) {
    std::string list;
    for (const auto zero : zeros) {
      if (zero.imag() >= 0) list += (list.empty() ? "" : ",  ") + complex_text(zero);
    }
    text += printable("Zeros of " + probe) + ": ";
    text += !responds ? "the input does not move it" : list.empty() ? "none" : list + " rad/s";
    if (responds && order < result.poles.size())
      text += fmt::format("; it shows {} of the {} poles", order, result.poles.size());
    text += '\n';
  }
  return text.empty() ? text : '\n' + text;
}

std::string as_text(const Model& model, const ModeResult& result) {
  std::vector<std::vector<std::string>> rows = {
      {"pole (rad/s)", "frequency", "damping", "time constant", "energy"}};
  for (const Mode& mode : result.modes) {
    const double decay = -mode.pole.real();
    const std::string time = decay == 0 ? "" : format_quantity(1 / std::abs(decay), "s", 4);
    rows.push_back({complex_text(mode.pole),
                    mode.drift ? "free drift" : format_quantity(mode.frequency, "Hz"),
                    mode.drift ? "" : format_quantity(mode.damping, "", 4),
                    decay < 0 ? "grows, " + time : time, holders(mode)});
  }
  return heading(model.title()) +
         (result.modes.empty() ? "There are no poles: no energy store is free to move.\n"
                               : grid(rows, false, true)) +
         zeros_text(result);
}

}  // namespace

Status run_modes(const Arguments& arguments) {
  ModeOptions options;
  if (!arguments.input.empty() || !arguments.probes.empty() || !arguments.loop.empty())
    options.input = arguments.input;
  const Model model =
      open_model(arguments, {".json", ".txt", ".svg", ".png", ".pdf"}, options.input.has_value());
  const ModeResult result = with_progress(options.progress, [&] { return modes(model, options); });
  print(result.diagnostics);
  print(result.point);
  if (!write_plot(model, result, arguments)) {
    write_report(as_text(model, result), as_json(result), arguments);
  } else if (wants_summary(arguments)) {
    std::cout << as_text(model, result);
  }
  return result.sure ? Done : NotSure;
}

}  // namespace galvo::cli
