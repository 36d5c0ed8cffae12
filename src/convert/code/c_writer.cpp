#include "convert/code/c_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "convert/code/c_functions.hpp"
#include "convert/code/c_scheme.hpp"
#include "convert/code/own_run.hpp"

namespace galvo::conversion::code {
namespace {

std::string in_capitals(std::string name) {
  for (char& c : name) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return name == "M" || name == "FP" ? name + "ODEL" : name;
}

/// A line of code with a comment that gives a unit and a meaning.
std::string annotated(const std::string& code, const std::string& unit,
                      const std::string& meaning) {
  const std::string remark =
      unit.empty() || meaning.empty() ? unit + meaning : unit + ": " + meaning;
  return remark.empty() ? "  " + code + '\n'
                        : fmt::format("  {:<30} /* {} */\n", code, comment_text(remark));
}

std::string paragraph(const std::string& text) {
  constexpr std::size_t width = 96;
  std::string lines = " *";
  std::size_t column = 2;
  std::istringstream words(comment_text(text));
  for (std::string word; words >> word; column += word.size() + 1) {
    if (column > 2 && column + word.size() >= width) {
      lines += lines.ends_with('\\') ? ".\n *" : "\n *";
      column = 2;
    }
    lines += ' ' + word;
  }
  return lines + "\n *\n";
}

class CWriter {
 public:
  CWriter(FlatModel& flat, const Program& program, const std::string& name)
      : flat_(flat),
        program_(program),
        has_(program.has()),
        type_(type_name(name)),
        prefix_(in_capitals(type_)),
        functions_(flat, program, type_, prefix_) {
    Identifiers fields(Language::C);
    static_cast<void>(fields.claim(prefix_ + "_STEP"));
    for (const std::uint32_t k : flat.probes)
      outputs_.push_back(fields.claim(flat.variables[k].name));
  }

  std::string run(const std::vector<std::string>& remarks) {
    const std::string equations = model_functions();
    return heading(remarks) + declarations() +
           fmt::format("\n#ifndef {}_DECLARATIONS_ONLY\n\n#include <math.h>\n\n", prefix_) +
           defaults() + sizes() + "/* The model */\n\n" + functions_.helpers() + equations +
           "/* The scheme */\n\n" + scheme_for(program_, type_) + entry_points() + "\n#endif\n";
  }

 private:
  [[nodiscard]] Expr parameter(std::uint32_t k) const {
    return flat_.pool.symbol(Kind::Parameter, k);
  }

  [[nodiscard]] std::string heading(const std::vector<std::string>& remarks) const {
    std::string text =
        "/*\n" + paragraph(flat_.network.title.empty() ? type_ : flat_.network.title);
    for (const std::string& each : remarks) text += paragraph(each);
    text += fmt::format(
        " *     static {0} model;\n *     {0}_init(&model, &{0}_defaults);\n"
        " *     for (;;) {{\n",
        type_);
    if (!program_.inputs.empty())
      text +=
          fmt::format(" *       model.in.{} = ...;\n", functions_.name(program_.inputs[0].symbol));
    text += fmt::format(" *       {}_step(&model);\n", type_);
    if (!outputs_.empty()) text += fmt::format(" *       ... = model.out.{};\n", outputs_[0]);
    return text + " *     }\n *\n" +
           paragraph(fmt::format("To use this file as its own header, define {}_DECLARATIONS_ONLY "
                                 "before you include it.",
                                 prefix_)) +
           " */\n\n";
  }

  [[nodiscard]] std::string parameter_fields(const std::vector<std::uint32_t>& list) const {
    std::string text;
    for (const std::uint32_t k : list) {
      const FlatParameter& each = flat_.parameters[k];
      const std::string meaning =
          each.part == absent ? "" : flat_.network.describe(each.part) + ", " + each.meaning;
      text += annotated("double " + functions_.name(parameter(k)) + ";", each.unit, meaning);
    }
    return text;
  }

  [[nodiscard]] std::string structure(std::string_view comment, std::string_view suffix,
                                      const std::string& fields) const {
    return fmt::format("/* {} */\ntypedef struct {{\n{}}} {}{};\n\n", comment,
                       fields.empty() ? "  char none;\n" : fields, type_, suffix);
  }

  [[nodiscard]] std::string enumeration(std::string_view comment,
                                        const std::vector<Program::Entry>& entries) const {
    std::string text;
    for (const auto& each : entries)
      text += annotated(functions_.index(each.symbol) + ",", each.unit, each.meaning);
    return text.empty() ? text : fmt::format("/* {} */\nenum {{\n{}}};\n\n", comment, text);
  }

  [[nodiscard]] std::string storage() const {
    const std::size_t states = std::max<std::size_t>(program_.states, 1);
    const std::size_t all = std::max<std::size_t>(program_.unknowns.size(), 1);
    const int samples = has_.waveforms ? 3 : 1;
    std::string text = "\n  /* The rest is the scheme's own. */\n  double steps, lead;\n";
    const auto add = [&](bool needed, const std::string& fields) {
      text += needed ? "  double " + fields + ";\n" : "";
    };
    add(!program_.unknowns.empty(), fmt::format("f[{}], slope[{}][{}]", all,
                                                has_.exact      ? samples
                                                : has_.implicit ? 3
                                                                : 4,
                                                states));
    add(program_.scheme != Scheme::Exact, fmt::format("first[{}]", states));
    add(has_.implicit, fmt::format("base[{}], span", states));
    add(has_.exact || has_.newton, fmt::format("jacobian[{0}][{0}]", program_.solved()));
    add(has_.newton, fmt::format("change[{}]", program_.solved()));
    add(has_.exact,
        fmt::format("weight[{1}][{0}][{0}], growth[{0}][{0}], term[{0}][{0}], product[{0}][{0}]",
                    states, samples));
    add(has_.junctions,
        fmt::format("exponent[{0}], last_exponent[{0}]", program_.exponents.size()));
    add(has_.modes, fmt::format("next[{}]", program_.modes.size()));
    add(has_.events, fmt::format("saved[{1}], guard[{0}], before[{0}], after[{0}]",
                                 program_.guards.size(), all));
    add(has_.delays, fmt::format("delayed[{0}], sent[{0}], history[{0}][{1}]",
                                 program_.delays.size(), program_.history()));
    return text;
  }

  [[nodiscard]] std::string margins_field() const {
    if (program_.margins.empty()) return {};
    std::string text =
        "  /* At the time t. Each is negative where the model no longer holds, because:\n";
    for (std::size_t k = 0; k < flat_.assumptions.size(); ++k)
      text += fmt::format("   *   [{}] {}\n", k, comment_text(flat_.assumptions[k].failure));
    return text + fmt::format("   */\n  double margin[{}];\n", flat_.assumptions.size());
  }

  [[nodiscard]] std::string declarations() const {
    std::string inputs;
    for (const auto& each : program_.inputs)
      inputs += annotated("double " + functions_.name(each.symbol) + ";", each.unit, each.meaning);
    std::string outputs;
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      const FlatVariable& probe = flat_.variables[flat_.probes[k]];
      outputs += annotated("double " + outputs_[k] + ";", probe.unit,
                           outputs_[k] == probe.name ? "" : probe.meaning);
    }
    std::vector<Program::Entry> delays;
    delays.reserve(program_.delays.size());
    for (const auto& each : program_.delays) delays.push_back(each.entry);
    const std::string constants = parameter_fields(functions_.constants);
    std::string fields = annotated("double t;", "s", "");
    if (!inputs.empty()) fields += annotated(type_ + "_inputs in;", "", "set these before a step");
    fields += annotated(type_ + "_outputs out;", "", "at the time t");
    fields += annotated(type_ + "_parameters p;", "", "to change them, call init again");
    if (!constants.empty()) fields += annotated(type_ + "_constants k;", "", "");
    fields += fmt::format("  double y[{}];\n", std::max<std::size_t>(program_.unknowns.size(), 1));
    if (has_.modes) fields += fmt::format("  double mode[{}];\n", program_.modes.size());
    return fmt::format("#ifndef {0}_STEP\n#define {0}_STEP {1} /* s */\n\n", prefix_,
                       number_text(program_.step, Language::C)) +
           structure("The parameters, in SI.", "_parameters",
                     parameter_fields(functions_.parameters)) +
           (constants.empty()
                ? ""
                : structure("What follows from them, and what this code holds for one value of.",
                            "_constants", constants)) +
           (inputs.empty()
                ? ""
                : structure("The inputs. Each is held through a step.", "_inputs", inputs)) +
           structure("The probes.", "_outputs", outputs) +
           enumeration(
               program_.states == program_.unknowns.size()
                   ? "The states, as indices of y."
                   : fmt::format(
                         "Indices of y: {} of states, and then what is solved for beside them.",
                         program_.states),
               program_.unknowns) +
           enumeration("What changes only at events, as indices of mode.", program_.modes) +
           enumeration("The delays.", delays) +
           structure("All that a run needs. A copy of it is a saved state.", "",
                     fields + margins_field() + storage()) +
           fmt::format(
               "extern const {0}_parameters {0}_defaults;\n\n"
               "/* Each gives 0, or else 1 if the equations could not be solved or the state is "
               "not finite.{1} */\n"
               "int {0}_init({0} *self, const {0}_parameters *parameters);\n"
               "int {0}_step({0} *self);\n\n#endif\n",
               type_, program_.margins.empty() ? "" : "\n * It gives 2 if a margin is negative.");
  }

  [[nodiscard]] std::string defaults() const {
    std::string text;
    for (const std::uint32_t k : functions_.parameters)
      text += annotated(fmt::format(".{} = {},", functions_.name(parameter(k)),
                                    number_text(flat_.parameters[k].value, Language::C)),
                        "", setting_name(flat_, flat_.parameters[k]));
    return fmt::format(
        "/* Beside each is its name for galvo's --set. */\nconst {0}_parameters {0}_defaults = "
        "{{\n{1}}};\n\n",
        type_, text.empty() ? "  0\n" : text);
  }

  [[nodiscard]] std::string sizes() const {
    std::string text = fmt::format(
        "#define STEP {}_STEP\n#define TINY ({:g} * STEP) /* times this close are the same */\n",
        prefix_, tiny_share);
    if (has_.implicit || has_.events)
      text +=
          fmt::format("#define INSTANT ({:g} * STEP) /* how long a jump lasts */\n", instant_share);
    text += "\nenum {\n";
    const auto add = [&](bool needed, std::string_view name, auto count,
                         const std::string& meaning) {
      if (needed) text += annotated(fmt::format("{} = {},", name, count), "", meaning);
    };
    add(true, "STATES", program_.states, "");
    add(true, "UNKNOWNS", program_.unknowns.size(), "");
    add(has_.newton, "FIRST", program_.first(), "the first unknown of the Jacobian");
    add(has_.newton || has_.exact, "SOLVED", program_.solved(), "the size of the Jacobian");
    add(has_.exact, "SAMPLES", has_.waveforms ? 3 : 1, "of the rates in a step");
    add(has_.modes, "MODES", program_.modes.size(), "");
    add(has_.events, "GUARDS", program_.guards.size(), "");
    add(has_.junctions, "JUNCTIONS", program_.exponents.size(), "");
    add(has_.delays, "DELAYS", program_.delays.size(), "");
    add(has_.delays, "HISTORY", program_.history(), "steps that a delay keeps");
    add(has_.newton, "ITERATIONS", work::iterations, "at most, of Newton's method");
    add(has_.events, "EVENTS", work::events, "at most, that are placed in time in a step");
    add(has_.events, "REFINEMENTS", work::refinements, "at most, of the time of an event");
    add(has_.modes, "ROUNDS", work::rounds, "at most, of changes in one instant");
    add(has_.modes, "PIVOTS", work::pivots, "at most, of trials of modes in a round");
    text += "};\n\n";
    const auto table = [&](std::string_view comment, std::string_view name,
                           const std::vector<double>& numbers) {
      std::string list;
      for (const double each : numbers)
        list += (list.empty() ? "" : ", ") + number_text(each, Language::C);
      text +=
          fmt::format("/* {} */\n{}\n", comment,
                      wrapped(fmt::format("static const double {}[] = {{{}}};", name, list), 0));
    };
    std::vector<double> usual;
    for (std::size_t k = program_.first(); k < program_.unknowns.size(); ++k)
      usual.push_back(program_.unknowns[k].size);
    if (has_.newton) table("The usual size of each unknown of the Jacobian.", "SIZES", usual);
    std::vector<double> lags;
    lags.reserve(program_.delays.size());
    for (const auto& each : program_.delays) lags.push_back(each.steps);
    if (has_.delays) table("The length of each delay, in steps.", "LAGS", lags);
    return has_.exact ? text + "typedef double Row[STATES];\n\n" : text;
  }

  std::string model_functions() {
    std::string text;
    const auto add = [&](bool needed, std::string_view name, std::string_view comment,
                         const Program::Assignments& list, const auto& target) {
      CFunctions::Statements statements;
      for (const auto& [k, value] : list) statements.emplace_back(target(k), value);
      if (needed) text += functions_.function(name, comment, statements);
    };
    const auto in = [](std::string_view array) {
      return [array](std::size_t k) { return fmt::format("self->{}[{}]", array, k); };
    };
    const auto next = [&](std::size_t k) {
      return fmt::format("self->next[{}]", functions_.index(program_.modes[k].symbol));
    };
    add(!program_.unknowns.empty(), "evaluate",
        program_.states == program_.unknowns.size()
            ? "The rate of each state."
            : "The rate of each state, and then what must be zero.",
        program_.equations, [&](std::size_t k) {
          return k < program_.states
                     ? fmt::format("self->f[{}]", functions_.index(program_.unknowns[k].symbol))
                     : in("f")(k);
        });
    add(has_.exact || has_.newton, "linearise", "The derivatives of those that are not zero.",
        program_.jacobian, [&](std::size_t k) {
          return fmt::format("self->jacobian[{}][{}]", k / program_.solved(),
                             k % program_.solved());
        });
    add(has_.junctions, "find_exponents", "The exponent of each junction's current.",
        program_.exponents, in("exponent"));
    add(has_.modes, "choose_modes", "The modes that the present values call for.", program_.choose,
        next);
    add(has_.memory, "remember", "What changes once the modes agree with the values.",
        program_.remember, next);
    add(has_.samplers, "sample", "Each sampled signal that is due takes its new value.",
        program_.sample, next);
    add(has_.events, "find_guards", "Each is above zero once a mode must change.", program_.guards,
        in("guard"));
    add(has_.delays, "find_sent", "What goes into each delay.", program_.sent, in("sent"));
    add(true, "find_outputs", "The probes.", program_.outputs,
        [&](std::size_t k) { return "self->out." + outputs_[k]; });
    add(!program_.margins.empty(), "find_margins", "How far the model is from where it ends.",
        program_.margins, in("margin"));
    CFunctions::Statements starts;
    for (const auto* list : {&program_.inputs, &program_.unknowns, &program_.modes}) {
      for (const Program::Entry& each : *list) {
        if (!each.start.is(0)) starts.emplace_back(functions_.place(each.symbol), each.start);
      }
    }
    for (const auto& each : program_.delays)
      starts.emplace_back(fmt::format("self->history[{}][0]", functions_.index(each.entry.symbol)),
                          each.entry.start);
    return text + functions_.function("set_start", "The initial values that are not zero.", starts);
  }

  [[nodiscard]] std::string entry_points() {
    const bool watches = !program_.margins.empty();
    const std::string status = fmt::format(R"(static int status_of({} *self, int failed) {{
  int ended = 0;
  find_margins(self);
  for (int k = 0; k < {}; ++k) ended |= self->margin[k] < 0.0;
  return ended ? 2 : failed;
}}

)",
                                           type_, program_.margins.size());
    const auto result = [&](const std::string& call) {
      return watches ? fmt::format("status_of(self, {})", call) : call;
    };
    return (watches ? status : "") +
           fmt::format(R"(int {0}_init({0} *self, const {0}_parameters *parameters) {{
  const {0}_parameters given = *parameters;
  for (unsigned long i = 0; i < sizeof *self; ++i) ((unsigned char *)self)[i] = 0;
  self->p = given;
{1}  set_start(self);
  return {2};
}}

int {0}_step({0} *self) {{ return {3}; }}
)",
                       type_, functions_.constant_values(), result("begin(self)"),
                       result("take_step(self)"));
  }

  FlatModel& flat_;
  const Program& program_;
  Features has_;
  std::string type_;
  std::string prefix_;
  CFunctions functions_;
  std::vector<std::string> outputs_;
};

}  // namespace

std::string write_c(FlatModel& flat, const Program& program, const std::string& name,
                    const std::vector<std::string>& remarks) {
  return CWriter(flat, program, name).run(remarks);
}

}  // namespace galvo::conversion::code
