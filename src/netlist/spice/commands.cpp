// The dot commands that ask for runs and set their conditions.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "netlist/spice/analyses.hpp"
#include "netlist/spice/data_table.hpp"
#include "netlist/spice/numbers.hpp"
#include "netlist/spice/requests.hpp"

namespace galvo::spice {
namespace {

class Commands {
 public:
  explicit Commands(Writer& writer)
      : writer_(writer),
        conditions_(writer.shared.conditions),
        requests_(writer),
        left_(writer.block.commands) {
    std::ranges::copy_if(writer.block.script, std::back_inserter(left_),
                         [](Excerpt line) { return is_one_of(first_word(line), "tran ac dc op"); });
  }

  void write_conditions() {
    read_all({".temp", &Commands::temperature});
    try {
      if (const auto given = read_options(writer_)) writer_.set_temperature(*given);
    } catch (const ParseError& mistake) {
      writer_.report().error(mistake);
    }
  }

  /// The cards are read in the order in which they depend on each other.
  void write() {
    if (writer_.is_top()) {
      drive_by_tables(writer_);
      read_all({".step", &Commands::step});
      requests_.read_sampling();
      write_conditions();
      requests_.read_outputs();
      read_all({".tran tran", &Commands::transient});
      read_all({".ac ac", &Commands::frequencies});
      read_all({".dc dc", &Commands::bias_sweep});
      read_all({".op op", &Commands::operating_point});
      if (!conditions_.temperature.is(27))
        writer_.write(Element("noise", {}).set("temperature", conditions_.temperature + 273.15));
      requests_.finish();
      std::erase_if(left_, DeckRequests::reads);
    }
    read_all({".ic .dcvolt", &Commands::initial_values});
    read_all({".nodeset", &Commands::guesses});
    write_initial_voltages();
    for (const Excerpt card : left_) {
      const Excerpt keyword = first_word(card);
      if (DeckRequests::reads(card)) {
        writer_.report().note(keyword.span(),
                              "in a subcircuit, " + to_lower(keyword.text) + " is skipped");
        continue;
      }
      writer_.report().error(keyword.span(),
                             fmt::format("{} is not supported{}", quote(keyword.text),
                                         writer_.is_top() ? "" : " in a subcircuit"),
                             "docs/spice.md lists the cards that are read");
    }
    if (writer_.is_top() && !conditions_.stop)
      writer_.write(Element("transient", {}).set("start", "steady"));
  }

 private:
  struct Kind {
    std::string_view keywords;
    void (Commands::*read)(Cursor&);
  };

  void read_all(const Kind& kind) {
    std::erase_if(left_, [&](Excerpt card) { return attempt(kind, card); });
  }

  bool attempt(const Kind& kind, Excerpt text) {
    // PSpice has switches such as .TRAN/OP.
    keyword_ = text.sub(text.text.substr(0, text.text.find_first_of(" /(")));
    if (!is_one_of(keyword_, kind.keywords)) return false;
    try {
      Cursor card(text);
      card.word();
      (this->*kind.read)(card);
    } catch (const ParseError& mistake) {
      // A line of .control may need variables that only running it would set.
      if (keyword_.text.starts_with('.')) writer_.report().error(mistake);
      if (!keyword_.text.starts_with('.')) requests_.leave_out(keyword_, mistake);
    }
    return true;
  }

  [[nodiscard]] ParseError malformed(std::string_view form) const {
    return {keyword_.span(), quote(keyword_.text) + " has too few values, or too many",
            fmt::format("write {} {}, with each formula in braces", to_lower(keyword_.text), form)};
  }

  /// A netlist has one run of each kind, so a parameter chooses among several. Returns whether it
  /// chooses this one.
  Term write_run(std::string_view kind, const std::vector<Element>& settings) {
    const auto is_same = [&](Excerpt card) {
      return is_one_of(first_word(card), fmt::format(".{0} {0} .{0}/op", kind));
    };
    const bool several = std::ranges::count_if(writer_.block.commands, is_same) +
                             std::ranges::count_if(writer_.block.script, is_same) >
                         1;
    const int number = ++runs_[kind];
    const Term which = several ? writer_.declare(fmt::format("which_{}", kind), 1) : 1;
    Term chosen = relate(which, "==", number);
    writer_.write_if(chosen, [&] {
      for (const Element& element : settings) writer_.write(element);
    });
    requests_.add(kind, keyword_, number > 1 ? fmt::format("{}={}", which.text, number) : "");
    return chosen;
  }

  void transient(Cursor& card) {
    bool from_rest = false;
    bool ramped = false;
    std::vector<Term> values = read_constants(card, writer_);
    while (!card.done()) {
      if (card.take("uic") || card.take("skipbp") || card.take("noop")) {
        from_rest = true;
      } else if (card.take("startup")) {
        ramped = true;
      } else if (!card.take("nodiscard")) {
        card.finish("write .tran [STEP] STOP [START [MAXIMUM]] [UIC]");
      }
    }
    if (values.empty() || values.size() > 4) throw malformed("[STEP] STOP [START [MAXIMUM]] [UIC]");
    if (values.size() == 1) values.insert(values.begin(), 0);
    const Term& step = values[0];
    const Term& stop = values[1];
    const Term from = values.size() > 2 ? values[2] : 0;
    if (!conditions_.stop) {
      conditions_.from_rest = from_rest;
      conditions_.ramped = ramped;
      conditions_.first_row = from;
    } else if (from_rest != conditions_.from_rest || ramped != conditions_.ramped ||
               step.is(0) == conditions_.step.has_value()) {
      // These decide which parts there are.
      return requests_.leave_out(
          keyword_, {{},
                     "it differs from the first in UIC, in STARTUP or in having a step",
                     "put it in a deck of its own"});
    }
    Element element("transient", keyword_.span());
    element.set("stop", stop);
    if (!from.is(0)) element.set("from", from);
    if (!step.is(0))
      element.set("points", clamp(whole_steps((stop - from) / step + 0.5), 1, 1e6) + 1);
    const Term chosen = write_run("tran", {element.set("start", from_rest ? "rest" : "steady")});
    // Waveforms take their usual times from these two.
    const auto or_earlier = [&](const Term& value, const std::optional<Term>& earlier) {
      return earlier && earlier->text != value.text ? choose(chosen, value, *earlier) : value;
    };
    conditions_.stop = or_earlier(stop, conditions_.stop);
    if (!step.is(0)) conditions_.step = or_earlier(step, conditions_.step);
  }

  void frequencies(Cursor& card) {
    Element element("ac", keyword_.span());
    if (DataTable::take_keyword(card)) {
      const DataTable table(card, writer_);
      element.set("values", table.frequencies());
      if (table.width() > 1) writer_.write(table.axis());
    } else if (!read_frequencies(card, element, writer_)) {
      throw malformed("DEC|OCT|LIN POINTS FROM TO");
    }
    if (!card.done()) throw malformed("DEC|OCT|LIN POINTS FROM TO");
    if (!requests_.columns().empty()) element.set("columns", requests_.columns());
    write_run("ac", {element});
  }

  /// What `.step` and `.dc` vary, and over what.
  Element read_axis(Cursor& card) {
    if (!DataTable::take_keyword(card)) return read_axis(card, {"lin"});
    const DataTable table(card, writer_);
    if (Cursor column = table.text(); table.width() == 1) return read_axis(column, {"list"});
    if (!axis_start_) axis_start_ = {1, 1};
    return table.axis();
  }

  Element read_axis(Cursor& card, Excerpt usual_scale) {
    const auto take_scale = [&](Excerpt usual) {
      return is_one_of(card.peek(), "lin dec oct list") ? card.word() : usual;
    };
    Excerpt scale = take_scale(usual_scale);
    const bool is_parameter = card.take("param");
    // LTspice writes the type of a model, and then MODEL(PARAMETER).
    if (Cursor ahead = card;
        !is_parameter && is_one_of(ahead.word(), "d npn pnp njf pjf nmos pmos vdmos res cap ind") &&
        !is_value(ahead.peek()) && !is_one_of(ahead.peek(), "lin dec oct list"))
      card.word();
    const Excerpt name = card.name("what to vary");
    scale = take_scale(scale);
    const auto values = read_constants(card, writer_);
    if (is(scale, "list") ? values.empty() : values.size() != 3)
      throw malformed("SOURCE FROM TO STEP, or PARAM NAME LIST V1 V2 ...");
    Element element("vary", keyword_.span());
    std::string target;
    const bool taken = writer_.block.parameters.contains(name.text);
    if (is(name, "temp") && !(is_parameter && taken)) {
      target = writer_.set_temperature(values[0]).text;
    } else if (is_parameter) {
      target = writer_.declare(name.text, values[0]).text;
    } else {
      target = writer_.variable(name, values[0]);
    }
    if (!axis_start_)
      axis_start_ = {
          values[0],
          choose(relate(values[is(scale, "list") ? values.size() - 1 : 1], "<", values[0]), -1, 1)};
    element.set("name", target, name.span());
    if (is(scale, "list")) return element.set("values", as_list(values));
    if (values[2].is(0))
      throw ParseError{values[2].where, "the step cannot be zero", "write FROM TO STEP"};
    const Term& from = values[0];
    const double base = is(scale, "dec") ? 10 : 2;
    const Term size = magnitude(values[2]);
    const Term span = is(scale, "lin") ? (values[1] - from) / size
                                       : logarithm(values[1] / from) / std::log(base) * size;
    const Term steps = whole_steps(magnitude(span));
    const Term moves = choose(relate(span, "<", 0), -steps, steps);
    element.set("from", from).set("points", (steps + 1).at(values[2].where));
    if (is(scale, "lin")) return element.set("to", from + moves * size);
    return element.set("to", from * raised(base, moves / size)).set("spacing", "log");
  }

  void step(Cursor& card) {
    const Element axis = read_axis(card);
    card.finish("give each axis a .step of its own");
    writer_.write(axis);
  }

  void bias_sweep(Cursor& card) {
    conditions_.sweeps_bias = true;
    axis_start_.reset();
    std::vector<Element> axes = {read_axis(card)};
    while (!card.done()) axes.push_back(read_axis(card));
    if (axis_start_ && !runs_.contains("dc"))
      requests_.measures.set_sweep(axis_start_->first, axis_start_->second);
    // The first changes fastest.
    std::ranges::reverse(axes);
    for (Element& axis : axes) axis.set("for", "steady");
    write_run("dc", axes);
  }

  void temperature(Cursor& card) {
    card.take('=');
    const auto values = read_constants(card, writer_);
    if (values.empty() || !card.done()) throw malformed("DEGREES");
    const Term name = writer_.set_temperature(values.front());
    if (values.size() > 1)
      writer_.write(
          Element("vary", keyword_.span()).set("name", name).set("values", as_list(values)));
  }

  /// Reads each `V(node)=VALUE`, `V(node, node)=VALUE` and `I(inductor)=VALUE`.
  void read_states(Cursor& card, Writer::Voltages& voltages, ByName<Term>& currents) {
    while (!card.done()) {
      const Excerpt kind = card.word();
      if (Cursor ahead = card; !ahead.take('(') && is_value(card.peek())) {  // Xyce's NODE VALUE
        voltages.insert_or_assign(writer_.node(kind), writer_.constant(card.word()));
        continue;
      }
      const Excerpt name = is_one_of(kind, "v i") ? card.name("a name") : Excerpt{};
      const Excerpt other = is(kind, "v") && card.take(',') ? card.name("a node") : Excerpt{};
      if (name.text.empty() || !card.take(')')) {
        throw ParseError{kind.span(), "this is not a voltage, or an inductor's current",
                         "write V(node)=VALUE, or I(inductor)=VALUE"};
      }
      card.take('=');
      const Term value = writer_.constant(card.formula());
      if (is(kind, "i")) {
        currents.insert_or_assign(name.text, value);
        continue;
      }
      std::string signal = writer_.voltage(name, other).text;
      std::erase(signal, ',');
      voltages.insert_or_assign(signal.substr(2, signal.size() - 3), value);
    }
  }

  void initial_values(Cursor& card) {
    read_states(card, writer_.initial_voltages, writer_.initial_currents);
  }

  void guesses(Cursor& card) {
    if (card.take("all")) {
      card.take('=');
      conditions_.node_guess = writer_.constant(card.formula());
    }
    read_states(card, writer_.guessed_voltages, writer_.guessed_currents);
  }

  void write_initial_voltages() {
    // With UIC, ngspice also starts from the guesses.
    for (const auto& guess : writer_.guessed_voltages) {
      if (conditions_.from_rest && !writer_.from_pspice_or_ltspice() &&
          guess.first.find(' ') == std::string::npos)
        writer_.initial_voltages.insert(guess);
    }
    for (const auto& [nodes, value] : writer_.initial_voltages) {
      if (nodes.find(' ') == std::string::npos) {
        Element element("initial-voltage", value.where);
        element.set("name", "ic#" + nodes).set("nodes", nodes).set("value", value);
        if (writer_.from_pspice_or_ltspice() && !conditions_.sweeps_bias) element.set("always", 1);
        writer_.write(element);
      } else if (conditions_.from_rest || conditions_.sweeps_bias) {
        writer_.report().error(value.where,
                               "with UIC or .dc, .ic cannot take the voltage between two nodes",
                               "give each node its own, or give the capacitor IC=VALUE");
      } else {
        writer_.write(hold("ic#", nodes, value));
      }
    }
  }

  void operating_point(Cursor& /*card*/) {
    if (++runs_["op"] == 1) requests_.add("op", keyword_);
  }

  Writer& writer_;
  Conditions& conditions_;
  DeckRequests requests_;
  std::optional<std::pair<Term, Term>> axis_start_;  // of the first that is read, and its direction
  std::vector<Excerpt> left_;                        // the cards that have not been read
  std::map<std::string_view, int> runs_;             // how many of each kind have been read
  Excerpt keyword_;
};

}  // namespace

void write_commands(Writer& writer) { Commands(writer).write(); }

void write_conditions(Writer& writer) { Commands(writer).write_conditions(); }

}  // namespace galvo::spice
