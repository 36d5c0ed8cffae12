// Each bond is two signals that run opposite ways: its effort runs toward its stroke.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "expr/syntax.hpp"
#include "graphics/blocks/block_diagram.hpp"
#include "graphics/schematic/bond_diagram.hpp"

namespace galvo::drawing {
namespace {

using bonds::effort_of;
using bonds::flow_of;
using VertexKind = bonds::Kind;

/// While the blocks are made, a signal is a bond's variable, or a number after those.
class BlockMaker {
 public:
  BlockMaker(const Netlist& written, Report& report)
      : written_(written),
        report_(report),
        file_(bonds::read_bond_file(written, report)),
        graph_(file_.graph),
        strokes_(strokes_of(written, graph_)),
        signals_(2 * graph_.bonds.size()) {}

  std::vector<SignalBlock> run() {
    check_strokes();
    for (std::size_t k = 0; k < graph_.vertices.size(); ++k) {
      const bonds::Vertex& vertex = graph_.vertices[k];
      if (vertex.is_junction()) {
        add_junction(k);
      } else if (vertex.amplifier) {
        add_amplifier(k);
      } else if (vertex.is_element()) {
        add_element(k);
      } else {
        add_two_port(k);
      }
    }
    for (const auto& [block, vertex] : laws_) add_modulation(block, vertex);
    return connected();
  }

 private:
  [[noreturn]] void refuse(std::size_t vertex, const std::string& why) {
    report_.error(written_.span(file_.elements[vertex]),
                  fmt::format("there is no block diagram, since {} {}",
                              quote(graph_.vertices[vertex].name), why),
                  "draw the bond graph, or print the state equations");
    throw InputError(report_.diagnostics());
  }

  void check_strokes() {
    report_.throw_if_failed();
    const std::vector<std::optional<bool>> strokes(strokes_.begin(), strokes_.end());
    for (std::size_t k = 0; k < graph_.vertices.size(); ++k) {
      if (!bonds::allows(graph_, k, strokes)) refuse(k, "cannot have strokes that keep its rule");
      const auto& own = graph_.vertices[k].bonds;
      if (graph_.vertices[k].amplifier && (gives_effort(k, own[0]) || !gives_effort(k, own[1])))
        refuse(
            k,
            "is an op-amp, which must be given an effort at its input and give one at its output");
    }
  }

  [[nodiscard]] bool gives_effort(std::size_t vertex, std::size_t bond) const {
    return strokes_[bond] == (graph_.bonds[bond].from == vertex);
  }
  [[nodiscard]] std::size_t output(std::size_t vertex, std::size_t bond) const {
    return gives_effort(vertex, bond) ? effort_of(bond) : flow_of(bond);
  }
  [[nodiscard]] std::size_t input(std::size_t vertex, std::size_t bond) const {
    return output(vertex, bond) ^ 1U;
  }

  static std::string name_of(std::size_t variable, bool integrated = false) {
    return fmt::format("{}{}", std::string_view("efpq").at(variable % 2 + (integrated ? 2 : 0)),
                       variable / 2 + 1);
  }

  std::size_t add(SignalBlock block, std::size_t signal) {
    makers_[signal] = blocks_.size();
    blocks_.push_back(std::move(block));
    return signal;
  }

  std::size_t integral_of(std::size_t variable) {
    const std::size_t source = resolved(variable);
    if (!integrals_.contains(source))
      integrals_[source] = add({"1/s", "", name_of(variable, true), {{variable}}}, signals_++);
    return integrals_.at(source);
  }

  void add_junction(std::size_t k) {
    const bonds::Vertex& junction = graph_.vertices[k];
    const std::size_t strong = *std::ranges::find_if(junction.bonds, [&](std::size_t bond) {
      return gives_effort(k, bond) == (junction.kind == VertexKind::One);
    });
    SignalBlock sum{junction.bonds.size() == 1 ? "0" : "", "", name_of(output(k, strong))};
    for (const std::size_t bond : junction.bonds) {
      if (bond == strong) continue;
      same_as_[output(k, bond)] = input(k, strong);
      sum.inputs.push_back(
          {input(k, bond), -graph_.bonds[bond].into(k) * graph_.bonds[strong].into(k)});
    }
    add(std::move(sum), output(k, strong));
  }

  /// An element's value or its inverse: by the parameter that it is, or else by its own name.
  [[nodiscard]] std::string gain_of(std::size_t k, bool inverse) const {
    const std::string name = picture::shortened(graph_.vertices[k].name, 20);
    const auto conductance = written_.find(file_.elements[k], "conductance");
    const auto value = conductance ? conductance : written_.find(file_.elements[k], "value");
    if (!value || graph_.vertices[k].field) return name + "( )";
    std::string text(value->text);
    std::erase(text, ' ');
    const bool reciprocal = text.starts_with("1/") && is_name(text.substr(2));
    if (reciprocal) text.erase(0, 2);
    if (!is_name(text) || text.size() > 20) text = name;
    return (inverse != reciprocal) != conductance.has_value() ? "1/" + text : text;
  }

  void add_law(std::size_t k, std::string text, const std::vector<std::size_t>& inputs,
               std::size_t signal, std::string name) {
    SignalBlock block{std::move(text), vertex_label(graph_.vertices[k], false), std::move(name)};
    for (const std::size_t each : inputs) block.inputs.push_back({each});
    laws_.emplace_back(blocks_.size(), k);
    add(std::move(block), signal);
  }

  void add_two_port(std::size_t k) {
    const auto& own = graph_.vertices[k].bonds;
    for (std::size_t port = 0; port < 2; ++port) {
      const std::size_t made = output(k, own[port]);
      add_law(k, gain_of(k, !gives_effort(k, own[0])), {input(k, own[1 - port])}, made,
              name_of(made));
    }
  }

  /// It takes no flow, and its gain A stands for one that has no bound.
  void add_amplifier(std::size_t k) {
    const auto& own = graph_.vertices[k].bonds;
    const auto word = [&](std::string_view key) { return written_.find(file_.elements[k], key); };
    const bool inverting =
        equal_ignoring_case(word("amplifier").value_or(Excerpt{}).text, "inverting");
    add({"0", "", name_of(flow_of(own[0]))}, flow_of(own[0]));
    add_law(k,
            fmt::format("{}A, A → ∞{}", inverting ? "−" : "",
                        word("min") || word("max") ? ", limited" : ""),
            {effort_of(own[0])}, effort_of(own[1]), name_of(effort_of(own[1])));
  }

  /// Each port's law takes what all the ports are given, or the integral of that for a store.
  void add_element(std::size_t k) {
    const bonds::Vertex& vertex = graph_.vertices[k];
    const bool store = vertex.kind == VertexKind::C || vertex.kind == VertexKind::I;
    const auto derivative = [&](std::size_t bond) {
      return store && is_derivative(graph_, strokes_, bond);
    };
    std::vector<std::size_t> given;
    for (const std::size_t bond :
         vertex.kind <= VertexKind::Sf ? std::vector<std::size_t>() : vertex.bonds) {
      if (!store || derivative(bond)) {
        given.push_back(input(k, bond));
        continue;
      }
      given.push_back(
          add({"1/s", "", name_of(input(k, bond), true), {{input(k, bond)}}}, signals_++));
      contents_[input(k, bond)] = given.back();
    }
    for (const std::size_t bond : vertex.bonds) {
      const std::size_t made = output(k, bond);
      if (derivative(bond)) {
        const std::size_t content = contents_[made] = signals_++;
        add_law(k, gain_of(k, false), given, content, name_of(made, true));
        add({"s", "", name_of(made), {{content}}}, made);
      } else if (vertex.kind <= VertexKind::Sf) {
        add_law(k, picture::shortened(vertex.name, 20), {}, made, name_of(made));
      } else {
        add_law(k, gain_of(k, store || !gives_effort(k, bond)), given, made, name_of(made));
      }
    }
  }

  void add_modulation(std::size_t block, std::size_t vertex) {
    for (const SignalBond& read : signals_into(written_, file_, vertex)) {
      const std::size_t variable = read.effort ? effort_of(read.bond) : flow_of(read.bond);
      const std::size_t signal = !read.integrated               ? variable
                                 : contents_.contains(variable) ? contents_.at(variable)
                                                                : integral_of(variable);
      if (std::ranges::count(blocks_[block].inputs, signal, &SignalBlock::Input::signal) == 0)
        blocks_[block].inputs.push_back({signal});
    }
  }

  /// The signal that a block makes, for one that a junction only passes on.
  std::size_t resolved(std::size_t signal) {
    for (std::size_t count = 0; same_as_.contains(signal); ++count) {
      if (count > same_as_.size())
        refuse(graph_.bonds[signal / 2].from, "is on a loop of junctions that no element drives");
      signal = same_as_.at(signal);
    }
    return signal;
  }

  /// Without the sums that nothing reads, and with each signal as the number of its block.
  std::vector<SignalBlock> connected() {
    std::vector<std::size_t> readers(blocks_.size());
    for (SignalBlock& block : blocks_) {
      for (SignalBlock::Input& each : block.inputs)
        ++readers[each.signal = makers_.at(resolved(each.signal))];
    }
    std::vector<std::size_t> numbers;
    std::vector<SignalBlock> kept;
    for (std::size_t k = 0; k < blocks_.size(); ++k) {
      numbers.push_back(kept.size());
      if (readers[k] > 0 || !blocks_[k].text.empty()) kept.push_back(std::move(blocks_[k]));
    }
    for (SignalBlock& block : kept) {
      for (SignalBlock::Input& each : block.inputs) each.signal = numbers[each.signal];
    }
    return kept;
  }

  const Netlist& written_;
  Report& report_;
  bonds::BondFile file_;
  const bonds::BondGraph& graph_;
  std::vector<bool> strokes_;
  std::size_t signals_;
  std::vector<SignalBlock> blocks_;
  std::vector<std::pair<std::size_t, std::size_t>> laws_;  // a block, and its element
  std::map<std::size_t, std::size_t> makers_;              // the block of each signal
  std::map<std::size_t, std::size_t> same_as_;
  std::map<std::size_t, std::size_t> contents_;   // the integral of a variable that a store holds
  std::map<std::size_t, std::size_t> integrals_;  // and of any other that is read
};

}  // namespace

std::vector<SignalBlock> signal_blocks(const Netlist& written, Report& report) {
  return BlockMaker(written, report).run();
}

}  // namespace galvo::drawing
