#include "galvo/sketch.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "galvo/workspace.hpp"
#include "graphics/schematic/symbols.hpp"
#include "graphics/sketch/graph_sketch.hpp"
#include "model/schema.hpp"
#include "netlist/bondgraph/element_rules.hpp"
#include "netlist/library.hpp"
#include "physics/attribute_unit.hpp"
#include "physics/terminals.hpp"

namespace galvo::sketching {
namespace {

template <class Keys>
std::vector<AttributeInfo> attributes_in(const Keys& keys) {
  std::vector<AttributeInfo> all;
  all.reserve(keys.size());
  for (const auto& key : keys)
    all.push_back({std::string(key.name), std::string(key.summary), "", key.required});
  return all;
}

std::vector<TerminalInfo> terminals_in(const ComponentType& type) {
  std::vector<TerminalInfo> all;
  if (type.wiring >= Wiring::Linking) return all;
  for (const std::string_view name : terminals_of(type)) {
    const auto port = std::ranges::find_if(type.ports, [&](const Port& each) {
      return std::ranges::count(split_list(each.nodes), name) > 0;
    });
    const Domains fits = (port == type.ports.end() ? type.ports.front() : *port).fits;
    all.push_back({std::string(name), {}});
    for (const Domain domain : all_domains) {
      if ((fits & only(domain)) != 0) all.back().domains.emplace_back(traits(domain).name);
    }
  }
  return all;
}

ElementInfo part_info(const ComponentType& type) {
  ElementInfo info{ElementInfo::Kind::Part,
                   std::string(type.tag),
                   std::string(type.summary),
                   terminals_in(type),
                   type.wiring == Wiring::Driving ? Completion::GroundFirst
                   : type.ties_last_terminal      ? Completion::RepeatLast
                                                  : Completion::GroundLast,
                   attributes_in(element_rules().at(type.tag).keys)};
  std::set<Need> met;
  for (const AttributeSpec& spec : type.attributes) {
    const auto own = std::ranges::find(info.attributes, spec.name, &AttributeInfo::name);
    if (own == info.attributes.end()) continue;
    const bool is_choice = spec.need == Need::OneOf || spec.need == Need::AtLeastOne;
    own->needed = spec.need == Need::Required || (is_choice && met.insert(spec.need).second);
    if (spec.role < Role::Condition && type.wiring != Wiring::Linking)
      own->unit = attribute_unit(spec.measure, first_of(type.ports.front().fits),
                                 first_of(type.ports.back().fits));
  }
  if (const auto stamp = stamp_of(type)) info.symbol = stamp->published();
  return info;
}

/// Its attributes are its parameters, each with its default as its summary.
ElementInfo subcircuit_info(const EmbeddedFile& file) {
  const auto top = top_elements(file.text);
  ElementInfo info{ElementInfo::Kind::Subcircuit, std::string(file.name), top[0]["title"]};
  const std::size_t start = file.text.rfind("<subcircuit");
  const std::string_view end = "</subcircuit>";
  const auto inside =
      top_elements(file.text.substr(start, file.text.rfind(end) + end.size() - start));
  const std::string listed = inside.at(0)["ports"];
  std::vector<std::string> ports;
  for (const auto port : split_list(listed))
    info.terminals.push_back({ports.emplace_back(port), {}});
  for (const TopElement& each : inside) {
    if (each.tag == "param") info.attributes.push_back({each["name"], each["value"]});
  }
  info.symbol = stamp_of(ports).published();
  return info;
}

std::optional<Model> model_if_valid(const std::filesystem::path& file) {
  try {
    return load(file);
  } catch (const InputError&) {
    return std::nullopt;  // a model that is half drawn still has a sketch
  }
}

}  // namespace

Catalogue list_elements() {
  Catalogue all;
  for (const ComponentType& type : catalogue()) all.elements.push_back(part_info(type));
  for (const EmbeddedFile& file : library_files()) all.elements.push_back(subcircuit_info(file));
  for (const bonds::ElementRule& rule : bonds::element_rules()) {
    all.elements.push_back({.kind = ElementInfo::Kind::OfBondGraph,
                            .tag = std::string(rule.tag),
                            .summary = std::string(rule.summary),
                            .attributes = attributes_in(rule.keys)});
  }
  for (const auto& [tag, rule] : element_rules()) {
    if (find_component(tag) == nullptr)
      all.elements.push_back({.tag = std::string(tag), .attributes = attributes_in(rule.keys)});
  }
  for (const DomainTraits& domain : domain_table) {
    all.domains.push_back({std::string(domain.name), {}, domain.has_position});
    for (const Quantity& each : domain.quantities)
      all.domains.back().signals.emplace_back(each.signal);
  }
  Picture earth;
  drawing::add_earth(earth, {});
  all.earth = write_svg(earth, "");
  Picture wall;
  drawing::add_frame(wall, {}, 28, {0, 1});
  all.wall = write_svg(wall, "");
  return all;
}

Sketch sketch(const std::filesystem::path& file, const Places& hints) {
  Sources sources;
  const auto elements = top_elements(sources.add(file.string(), read_text(file), file).text);
  if (elements.empty())
    throw InputError(quote(file.string()) + " is not well-formed XML",
                     "only a netlist or a bond graph has a sketch");
  if (elements[0].tag == "bondgraph") return sketch_graph(sources, elements, hints);
  const auto model = model_if_valid(file);
  Board board = read_board(elements, model ? &model->network() : nullptr);
  const bool by_hand = std::ranges::any_of(
      board.parts, [](const PlacedPart& part) { return part.place.has_value(); });
  place_the_rest(board, by_hand || !model ? hints : places_in_layout(board, model->network()));
  Sketch result{.wires = route_wires(board), .left_out = board.left_out};
  for (const PlacedPart& part : board.parts) {
    result.places[part.name] = part.place.value_or(Place{});
    if (part.is_instance) result.boxes[part.name] = part.stamp.published();
  }
  return result;
}

}  // namespace galvo::sketching
