#include "convert/spice/hierarchy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "convert/spice/card_names.hpp"
#include "convert/spice/waveform.hpp"
#include "model/outline.hpp"

namespace galvo::conversion {
namespace {

void list_once(std::vector<std::string>& list, const std::string& name) {
  if (std::ranges::count(list, name) == 0) list.push_back(name);
}

std::string without_all(std::string text, const std::string& piece) {
  for (auto at = text.find(piece); at != std::string::npos; at = text.find(piece, at))
    text.erase(at, piece.size());
  return text;
}

}  // namespace

/// The names inside one definition, which have lost those of the instance. The top keeps its own.
class Hierarchy::Scope {
 public:
  Scope(Instance& instance, Sheet& top) : instance_(instance), top_(top) {}

  std::string node(const std::string& name) {
    return known(instance_.nodes, name, [&] {
      const auto port = std::ranges::find(instance_.ports, name, [](auto& p) { return p.second; });
      return own_.node(port == instance_.ports.end() ? shortened(name) : port->first);
    });
  }
  std::string parameter(const std::string& name) {
    return known(parameters_, name, [&] { return own_.parameter(shortened(name)); });
  }
  std::string element(const std::string& name) {
    return known(elements_, name, [&] {
      const bool lettered = name.substr(1).starts_with(stem());
      return own_.element(name.front(), shortened(lettered ? name.substr(1) : name));
    });
  }
  std::string instance(const std::string& name) {
    return is_top() ? top_.element('X', name)
                    : own_.element('X', name.substr(instance_.name.size() + 1));
  }
  [[nodiscard]] std::string comment(const std::string& line) const {
    return is_top() ? line : without_all(without_all(line, instance_.name + "."), stem());
  }

 private:
  [[nodiscard]] bool is_top() const { return instance_.name.empty(); }
  [[nodiscard]] std::string stem() const { return Sheet::plain(instance_.name) + "_"; }
  [[nodiscard]] std::string shortened(const std::string& name) const {
    return without_all(name, stem());
  }
  std::string known(std::map<std::string, std::string>& names, const std::string& name,
                    const std::function<std::string()>& make) {
    if (is_top()) return name;
    const auto [place, added] = names.try_emplace(name);
    if (added) place->second = make();
    return place->second;
  }

  Instance& instance_;
  Sheet& top_;
  Sheet own_;
  std::map<std::string, std::string> parameters_;
  std::map<std::string, std::string> elements_;
};

Hierarchy::Hierarchy(const Network& network, const std::vector<std::string>& nodes,
                     Sheet::Cards cards, const Sheet::Cards& models,
                     const std::vector<Parameter>& parameters,
                     const std::vector<std::string>& outermost, Sheet& sheet, std::string prefix)
    : sheet_(sheet), prefix_(std::move(prefix)), cards_(std::move(cards)), instances_(1) {
  constexpr std::string_view keyword = ".model ";
  for (const Sheet::Card& model : models) {
    if (!model.rest.starts_with(keyword)) {
      cards_.push_back(model);
      continue;
    }
    const std::size_t end = model.rest.find(' ', keyword.size());
    models_[model.rest.substr(keyword.size(), end - keyword.size())] = model.rest.substr(end);
  }
  for (const Parameter& each : parameters) parameters_[each.written] = each;
  find_instances(network, nodes);
  place_cards();
  find_homes(outermost);
  Scope top(instances_.front(), sheet_);
  body_ = lines(0, top);
  for (const Parameter& each : parameters) {
    if (const auto home = parameter_homes_.find(each.written);
        home != parameter_homes_.end() && home->second == 0)
      top_parameters_.push_back(each.written + "=" + spice_number(each.value));
  }
}

void Hierarchy::find_instances(const Network& network, const std::vector<std::string>& nodes) {
  places_.resize(network.parts.size());
  if (!network.outline) return;
  auto all = network.outline->instances;
  all.insert(all.end(), network.outline->nested.begin(), network.outline->nested.end());
  std::erase_if(all, [](const Outline::Instance& each) { return each.first == each.end; });
  // Each then comes after those that hold it, whose names begin its own.
  std::ranges::stable_sort(all, {}, [](const Outline::Instance& each) {
    return std::pair(each.first, each.name.size());
  });
  for (const Outline::Instance& each : all) {
    const Place place = instances_.size();
    Instance own{each.name, each.subcircuit, places_[each.first]};
    for (const auto& [port, name] : each.ports) {
      if (const auto node = network.node_names.find(name))
        own.ports.emplace_back(port, nodes[*node]);
    }
    instances_[own.parent].children.push_back(place);
    instances_.push_back(std::move(own));
    std::fill(places_.begin() + each.first, places_.begin() + each.end, place);
  }
}

Hierarchy::Place Hierarchy::common(Place a, Place b) const {
  while (a != b) {
    Place& later = a > b ? a : b;
    later = instances_[later].parent;
  }
  return a;
}

/// A card and whatever names it must stand together, so both move out until they do.
void Hierarchy::place_cards() {
  std::vector<Place> own;
  std::map<std::string, std::size_t> by_name;
  for (const Sheet::Card& card : cards_) {
    if (instances_.size() > 1) by_name.emplace(card.name, own.size());
    own.push_back(card.part ? places_[*card.part] : 0);
  }
  for (bool moved = instances_.size() > 1; std::exchange(moved, false);) {
    for (std::size_t k = 0; k < cards_.size(); ++k) {
      static_cast<void>(renamed(cards_[k], sheet_, [&](NameUse use, const std::string& name) {
        const auto other = use == NameUse::Element ? by_name.find(name) : by_name.end();
        if (other == by_name.end() || own[other->second] == own[k]) return name;
        own[k] = own[other->second] = common(own[k], own[other->second]);
        moved = true;
        return name;
      }));
    }
  }
  places_ = std::move(own);
  for (std::size_t k = 0; k < cards_.size(); ++k) instances_[places_[k]].cards.push_back(k);
}

void Hierarchy::find_homes(const std::vector<std::string>& outermost) {
  if (instances_.size() == 1 && parameters_.empty()) return;
  const auto for_each_use = [&](const auto& visit) {
    for (std::size_t k = 0; k < cards_.size(); ++k) {
      static_cast<void>(renamed(cards_[k], sheet_, [&](NameUse use, const std::string& name) {
        if (use == NameUse::Node) visit(node_homes_, &Instance::pins, name, places_[k]);
        if (use == NameUse::Word && parameters_.contains(name))
          visit(parameter_homes_, &Instance::parameters, name, places_[k]);
        return name;
      }));
    }
  };
  for (const std::string& node : outermost) node_homes_[node] = 0;
  for_each_use([&](auto& homes, auto /*list*/, const std::string& name, Place place) {
    Place& home = homes.try_emplace(name, place).first->second;
    home = common(home, place);
  });
  for (Place place = 1; place < instances_.size(); ++place) {
    for (const auto& [port, node] : instances_[place].ports) {
      const auto home = node_homes_.find(node);
      if (home == node_homes_.end()) continue;
      home->second = common(home->second, instances_[place].parent);
      list_once(instances_[place].pins, node);
    }
  }
  for (auto& [written, home] : parameter_homes_) {
    while (home != 0 && !parameters_.at(written).name.starts_with(instances_[home].name + "."))
      home = instances_[home].parent;
  }
  const auto pass_down = [&](auto& homes, auto list, const std::string& name, Place place) {
    for (; place != homes.at(name); place = instances_[place].parent)
      list_once(instances_[place].*list, name);
    if (place != 0 && list == &Instance::parameters) list_once(instances_[place].*list, name);
  };
  for_each_use(pass_down);
  for (Place place = instances_.size(); place-- > 1;) {
    for (const std::string& pin : instances_[place].pins)
      pass_down(node_homes_, &Instance::pins, pin, instances_[place].parent);
  }
}

std::string Hierarchy::lines(Place place, Scope& scope) {
  std::string text;
  for (const Place child : instances_[place].children) text += call(child, scope);
  std::vector<std::string> models;
  const auto local = [&](NameUse use, const std::string& name) {
    if (use == NameUse::Node) return scope.node(name);
    if (use == NameUse::Word && parameters_.contains(name)) return scope.parameter(name);
    if (use == NameUse::Word && !models_.contains(name)) return name;
    if (use == NameUse::Word) models.push_back(name);
    return scope.element(name);
  };
  for (const std::size_t k : instances_[place].cards) {
    const Sheet::Card card = renamed(cards_[k], sheet_, local);
    text += card.name.empty()
                ? scope.comment(card.rest) + '\n'
                : fmt::format("{} {} {} {}\n", scope.element(card.name), card.a, card.b, card.rest);
  }
  std::set<std::string> written;
  for (const std::string& model : models) {
    if (written.insert(model).second)
      text += fmt::format(".model {}{}\n", scope.element(model), models_.at(model));
  }
  return text;
}

std::string Hierarchy::call(Place place, Scope& outer) {
  Instance& instance = instances_[place];
  Scope inner(instance, sheet_);
  std::string head;
  std::string nodes;
  for (const std::string& pin : instance.pins) {
    head += ' ' + inner.node(pin);
    nodes += ' ' + outer.node(pin);
  }
  std::string names;
  std::string usual;
  std::string given;
  for (const std::string& each : instance.parameters) {
    const std::string name = inner.parameter(each);
    const std::string value = spice_number(parameters_.at(each).value);
    names += ' ' + name;
    usual += fmt::format(" {}={}", name, value);
    given +=
        fmt::format(" {}={}", name,
                    parameter_homes_.at(each) == place ? value : "{" + outer.parameter(each) + "}");
  }
  const std::string body = lines(place, inner);
  // SPICE has no subcircuit without pins.
  if (instance.pins.empty()) {
    head = ' ' + inner.node("unused");
    nodes = " 0";
  }
  const std::string keyword = given.empty() ? "" : " params:";
  auto [known, added] =
      known_.try_emplace(fmt::format("{}{}:{}\n{}", instance.subcircuit, head, names, body));
  if (added) {
    known->second = sheet_.subcircuit(prefix_ + instance.subcircuit);
    definitions_ += fmt::format(".subckt {0}{1}{2}{3}\n{4}.ends {0}\n\n", known->second, head,
                                keyword, usual, body);
  }
  instance.card = outer.instance(instance.name);
  return fmt::format("{}{} {}{}{}\n", instance.card, nodes, known->second, keyword, given);
}

std::string Hierarchy::path(const std::string& node) const {
  const auto home = node_homes_.find(node);
  if (home == node_homes_.end() || home->second == 0) return node;
  std::string text = instances_[home->second].nodes.at(node);
  for (Place place = home->second; place != 0; place = instances_[place].parent)
    text.insert(0, instances_[place].card + ".");
  return text;
}

}  // namespace galvo::conversion
