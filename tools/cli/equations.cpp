// The commands that print formulas.

#include <map>

#include "commands.hpp"

namespace galvo::cli {
namespace {

const std::map<std::string, Format>& extensions() {
  static const std::map<std::string, Format> known = {{".txt", Format::Text},
                                                      {".tex", Format::LatexDocument},
                                                      {".json", Format::Json},
                                                      {".html", Format::Html},
                                                      {".py", Format::Sympy}};
  return known;
}

std::vector<std::string> extension_names() {
  std::vector<std::string> names;
  for (const auto& each : extensions()) names.push_back(each.first);
  return names;
}

Format format_of(const Arguments& arguments) {
  const auto named = extensions().find(extension(arguments));
  if (named == extensions().end()) {
    return arguments.format.value_or(
        !to_file(arguments) && terminal_lacks_unicode() ? Format::Ascii : Format::Text);
  }
  const Format format = arguments.format.value_or(named->second);
  const Format kind = format == Format::Ascii   ? Format::Text
                      : format == Format::Latex ? Format::LatexDocument
                                                : format;
  if (kind != named->second && named->second != Format::Text) {
    throw InputError("--format asks for something other than a '" + named->first + "' file",
                     "leave it out, or change the output's extension");
  }
  return format;
}

Limit parse_limit(const std::string& text) {
  const auto equals = text.find('=');
  const std::string end = equals == std::string::npos ? "" : text.substr(equals + 1);
  const bool infinite =
      end == "inf" || end == "Inf" || end == "infinity" || end == "oo" || end == "∞";
  if (!infinite && end != "0") {
    throw InputError("--limit needs NAME=0 or NAME=inf, but has '" + text + "'",
                     "for any other value, use --set");
  }
  return {text.substr(0, equals), infinite};
}

Style style_of(const Arguments& arguments) {
  Style style{format_of(arguments), arguments.numbers, arguments.keep, arguments.expand};
  for (const std::string& text : arguments.limits) style.limits.push_back(parse_limit(text));
  return style;
}

Status finish(const Printout& result, const Arguments& arguments) {
  print(result.diagnostics);
  write_text(result.text, arguments);
  return Done;
}

}  // namespace

Status run_equations(const Arguments& arguments) {
  if (arguments.states) {
    const StateEquationOptions options{style_of(arguments), arguments.steps, arguments.hamilton};
    return finish(state_equations(open_model(arguments, extension_names(), false), options),
                  arguments);
  }
  const EquationOptions options{
      style_of(arguments), arguments.formulation,     arguments.steps, arguments.hamilton,
      arguments.linearise, arguments.half_derivative, arguments.ode,   arguments.newton_euler};
  return finish(equations(open_model(arguments, extension_names(), false), options), arguments);
}

Status run_jacobian(const Arguments& arguments) {
  const JacobianOptions options{arguments.point, arguments.independent, style_of(arguments)};
  return finish(jacobian(open_model(arguments, extension_names(), false), options), arguments);
}

Status run_transfer(const Arguments& arguments) {
  const TransferOptions options{style_of(arguments), arguments.input, arguments.impedance};
  return finish(transfer(open_model(arguments, extension_names()), options), arguments);
}

}  // namespace galvo::cli
