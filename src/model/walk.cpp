#include "model/walk.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "model/outline.hpp"
#include "model/schema.hpp"

namespace galvo {
namespace {

using Id = Netlist::Id;

class Walker {
 public:
  explicit Walker(Context& context, Outline* outline = nullptr)
      : context_(context), netlist_(context.netlist), outline_(outline) {}

  void walk(Id parent, Scope& scope, const Visitor& visit) {
    scope.check_parameters();
    for (Id element = parent + 1; element < netlist_.end(parent); element = netlist_.end(element)) {
      const auto tag = netlist_.tag(element);
      if (tag == "repeat") {
        walk_repeat(element, scope, visit, parent == 0);
      } else if (tag == "instance") {
        in_instance(element, scope, [&](Id definition, Scope& inner) {
          const PartId first = context_.network.part_count();
          guarded(element, [&] { visit(element, inner); });
          walk(definition, inner, visit);
          if (outlines()) outline_instance(definition, inner.frame(), first);
        });
      } else if (tag != "param" && tag != "subcircuit") {
        guarded(element, [&] { visit(element, scope); });
      }
    }
  }

  /// About how many elements a walk would visit. A repeat is judged by its first and last turns.
  double count(Id parent, Scope& scope) {
    double total = 0;
    for (Id element = parent + 1; element < netlist_.end(parent); element = netlist_.end(element)) {
      const auto tag = netlist_.tag(element);
      if (tag == "repeat") {
        total += count_repeat(element, scope);
      } else if (tag == "instance") {
        in_instance(element, scope, [&](Id definition, Scope& inner) {
          total += count_instance(definition, inner);
        });
      } else if (tag != "subcircuit") {
        ++total;
      }
      if (total > limits::parts) give_up(too_many_parts(netlist_.span(element)));
    }
    return total;
  }

 private:
  [[nodiscard]] bool outlines() const {
    return outline_ != nullptr && context_.network.parts.size() <= limits::outlined_parts;
  }

  void walk_repeat(Id element, Scope& scope, const Visitor& visit, bool at_top) {
    const Range range = repeat_range(element, scope);
    std::vector<PartId> turns;
    for (auto k = range.first; k <= range.last; ++k) {
      if (at_top && outlines()) turns.push_back(context_.network.part_count());
      in_turn(element, scope, range.index, k, [&](Scope& turn) { walk(element, turn, visit); });
    }
    if (!at_top || !outlines()) return;
    turns.push_back(context_.network.part_count());
    outline_->repeats.push_back(std::move(turns));
  }

  void outline_instance(Id definition, const Frame& frame, PartId first) {
    (open_.size() == 1 ? outline_->instances : outline_->nested)
        .push_back({frame.prefix.substr(0, frame.prefix.size() - 1),
                    std::string(netlist_.find(definition, "name").value_or(Excerpt{}).text),
                    {frame.ports.begin(), frame.ports.end()},
                    first,
                    context_.network.part_count()});
  }

  double count_repeat(Id element, Scope& scope) {
    ++repeats_;
    const Range range = repeat_range(element, scope);
    if (range.last < range.first) return 0;
    double ends = 0;
    const auto add = [&](Scope& turn) { ends += std::max(1.0, count(element, turn)); };
    in_turn(element, scope, range.index, range.first, add);
    if (range.last == range.first) return ends;
    in_turn(element, scope, range.index, range.last, add);
    return ends / 2 * static_cast<double>(range.last - range.first + 1);
  }

  double count_instance(Id definition, Scope& inner) {
    if (const auto known = fixed_sizes_.find(definition); known != fixed_sizes_.end())
      return known->second;
    const std::size_t before = repeats_;
    const double size = std::max(1.0, count(definition, inner));
    if (repeats_ == before) fixed_sizes_.emplace(definition, size);
    return size;
  }

  [[noreturn]] void give_up(const ParseError& mistake) {
    context_.report.error(mistake);
    throw InputError(context_.report.diagnostics());
  }

  template <class Action>
  bool guarded(Id element, const Action& action) {
    try {
      action();
      return true;
    } catch (const ParseError& mistake) {
      if (!mistake.message.empty())
        context_.report.error(mistake.where, describe(netlist_, element) + ": " + mistake.message,
                              mistake.help);
      return false;
    }
  }

  template <class Action>
  void in_turn(Id element, Scope& scope, std::string_view index, long long value,
               const Action& action) {
    Scope turn(context_, element, &scope, scope.frame());
    turn.set_index(index, value);
    action(turn);
  }

  template <class Action>
  void in_instance(Id element, Scope& scope, const Action& action) {
    const auto name = netlist_.find(element, "name");
    const auto of = netlist_.find(element, "of");
    if (!name) return;
    auto& failed = context_.failed_instances;
    const bool entered =
        of && guarded(element, [&] {
          std::string storage;
          const auto [definition, home] = scope.subcircuit(scope.expand(*of, storage));
          check_depth(element, definition);
          const Frame frame{
              scope.frame().prefix + std::string(scope.expand(*name, storage).text) + ".",
              connect(element, definition, scope), context_.network.order};
          Scope inner(context_, definition, home, frame);
          pass_parameters(element, definition, scope, inner);
          open_.push_back(definition);
          action(definition, inner);
          open_.pop_back();
        });
    if (!entered && failed.size() < 100)
      failed.push_back(scope.frame().prefix +
                       std::string(name->text.substr(0, name->text.find('{'))));
  }

  /// A subcircuit may hold itself, as long as a repeat ends the recursion.
  void check_depth(Id element, Id definition) {
    if (open_.size() < limits::nesting) return;
    const auto last = std::find(open_.rbegin(), open_.rend(), definition);
    if (last == open_.rend()) {
      give_up({netlist_.span(element),
               fmt::format("instances nest deeper than the limit of {}", limits::nesting),
               {}});
    }
    const auto name = [&](Id id) {
      return std::string(netlist_.find(id, "name").value_or(Excerpt{}).text);
    };
    std::string circle;
    for (auto link = std::prev(last.base()); link != open_.end(); ++link)
      circle += name(*link) + " -> ";
    give_up(
        {netlist_.span(element),
         fmt::format("{} holds itself without end: {}{}", describe(netlist_, definition), circle,
                     name(definition)),
         fmt::format("remove this instance; instances may nest at most {} deep", limits::nesting)});
  }

  std::vector<std::pair<std::string_view, std::string>> connect(Id element, Id definition,
                                                                Scope& scope) {
    const Excerpt declared = netlist_.find(definition, "ports").value_or(Excerpt{});
    const auto ports = split_list(declared.text);
    std::string storage;
    const Excerpt written =
        netlist_.find(element, "nodes").value_or(Excerpt{{}, netlist_.span(element).start});
    const auto nodes = split_list(scope.expand(written, storage).text);
    if (nodes.size() != ports.size()) {
      throw ParseError{written.span(),
                       fmt::format("it has {} nodes, but {} has {} ports", nodes.size(),
                                   describe(netlist_, definition), ports.size()),
                       "give a node for each of " + quote(declared.text)};
    }
    std::vector<std::pair<std::string_view, std::string>> joined;
    for (std::size_t k = 0; k < ports.size(); ++k) {
      const auto same = [&](std::string_view port) {
        return context_.network.order.same(port, ports[k]);
      };
      if (std::ranges::count_if(ports, same) > 1) {
        throw ParseError{declared.span(), "port " + quote(ports[k]) + " is listed twice",
                         "give each port its own name"};
      }
      joined.emplace_back(ports[k], scope.frame().node(nodes[k]));
    }
    return joined;
  }

  void pass_parameters(Id element, Id definition, Scope& caller, Scope& inner) {
    for (std::size_t k = 0; k < netlist_.attribute_count(element); ++k) {
      const auto attribute = netlist_.attribute(element, k);
      const auto key = attribute.key.text;
      const auto is = [&](std::string_view word) { return equal_ignoring_case(key, word); };
      if (is("name") || is("of") || is("nodes") || inner.pass(key, attribute.value, caller))
        continue;
      Suggestion suggestion(key);
      inner.suggest_parameters(suggestion);
      context_.report.error(
          attribute.key.span(), describe(netlist_, definition) + " has no parameter " + quote(key),
          suggestion.help("declare it with a <param> or a <signal> inside the subcircuit"));
    }
  }

  Context& context_;
  const Netlist& netlist_;
  Outline* outline_;
  std::vector<Id> open_;  // the subcircuits being expanded, outermost first
  std::size_t repeats_ = 0;
  std::unordered_map<Id, double> fixed_sizes_;
};

}  // namespace

ParseError too_many_parts(Span where) {
  return {where, fmt::format("this takes the model past the limit of {} parts", limits::parts),
          "repeat it fewer times"};
}

void walk(Context& context, const Visitor& visit, Outline* outline) {
  const Frame top;
  Scope scope(context, 0, nullptr, top);
  Walker(context, outline).walk(0, scope, visit);
}

void check_size(Context& context) {
  const Frame top;
  Scope scope(context, 0, nullptr, top);
  Walker(context).count(0, scope);
}

}  // namespace galvo
