#include "convert/code/c_scheme.hpp"

#include <algorithm>
#include <sstream>

#include "base/embedded.hpp"
#include "convert/code/code_text.hpp"

namespace galvo::conversion::code {
namespace {

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

std::string scheme_text() {
  return std::string(std::ranges::find(embedded_files(), "scheme.inc", &EmbeddedFile::name)->text);
}

}  // namespace

std::string type_name(const std::string& wanted) {
  const std::string name = Identifiers(Language::C).claim(wanted);
  const std::string calls = scheme_text() +
                            " set_start( find_margins( status_of( choose_modes( remember( sample( "
                            "erf( gamma( hypot( cbrt( "
                            "trunc( remainder( nan( y0( y1( yn( j0( j1( jn(";
  const bool is_taken = calls.find(" " + name + "(") != std::string::npos ||
                        calls.find("*" + name + "(") != std::string::npos ||
                        calls.find(" " + name + "_step(") != std::string::npos;
  return is_taken ? name + "_model" : name;
}

std::string scheme_for(const Program& program, const std::string& type) {
  const Features has = program.has();
  const std::map<std::string, bool> holds = {{"exact", has.exact},
                                             {"waveforms", has.waveforms},
                                             {"no_waveforms", has.no_waveforms},
                                             {"implicit", has.implicit},
                                             {"newton", has.newton},
                                             {"junctions", has.junctions},
                                             {"delays", has.delays},
                                             {"modes", has.modes},
                                             {"memory", has.memory},
                                             {"samplers", has.samplers},
                                             {"no_samplers", has.no_samplers},
                                             {"settling", has.settling},
                                             {"settling_inputs", has.settling_inputs},
                                             {"events", has.events},
                                             {"whole_steps", has.whole_steps},
                                             {"ticks_at_ends", has.ticks_at_ends},
                                             {"modes_at_ends", has.modes_at_ends},
                                             // These are only sections.
                                             {"copy", !program.unknowns.empty() || has.modes},
                                             {"time", true},
                                             {"run", true},
                                             {"jacobian", has.exact || has.newton},
                                             {"parabola", has.exact && has.waveforms},
                                             {"exact_step", has.exact},
                                             {"explicit_step", program.scheme == Scheme::Explicit},
                                             {"implicit_rows", has.implicit},
                                             {"implicit_step", has.implicit},
                                             {"instants", has.implicit},
                                             {"smooth_settling", has.implicit && !has.modes}};
  constexpr std::string_view section = "/* == ";
  constexpr std::string_view condition = "if (self->has.";
  std::string text;
  bool wanted = false;
  std::istringstream lines(scheme_text());
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(section)) {
      wanted =
          holds.at(line.substr(section.size(), line.find(' ', section.size()) - section.size()));
      continue;
    }
    const std::size_t at = line.find(condition);
    if (wanted && at != std::string::npos) {
      const std::size_t end = line.find(')', at);
      if (!holds.at(line.substr(at + condition.size(), end - at - condition.size()))) continue;
      line.erase(at, end + 2 - at);
    }
    if (const std::size_t by = line.find("_by_"); by != std::string::npos)
      line.erase(by, line.find('(', by) - by);
    if (wanted) text += line + '\n';
  }
  if (!has.modes && !has.implicit) replace_all(text, "settle(self)", "solve(self)");
  replace_all(text, "Model *", type + " *");
  return text + '\n';
}

}  // namespace galvo::conversion::code
