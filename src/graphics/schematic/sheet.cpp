#include "graphics/schematic/sheet.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "graphics/schematic/symbols.hpp"

namespace galvo::drawing {

using namespace picture;

constexpr double label_offset = 24;
constexpr double line_height = 15;

double Sheet::width(const std::vector<std::string>& lines) {
  double widest = 0;
  for (const std::string& line : lines) widest = std::max(widest, text_width(line));
  return std::ceil(widest);
}

std::vector<std::string> Sheet::label(std::size_t lead) const {
  const auto coupling = leads[lead].coupling;
  const bool shared = coupling && facing.contains(lead) && cut.couplings[*coupling].is_one_part();
  return shared ? std::vector<std::string>() : leads[lead].label;
}

Sheet::Extent Sheet::extent(std::size_t lead, bool upright) const {
  const double words = width(label(lead));
  const double body = leads[lead].earthed ? 40 : 20;
  if (!upright) return {std::max(84.0, words + 24), body, 54};
  if (mirrored.contains(lead)) return {80, label_offset + words + 4, body};
  return {80, body, label_offset + words + 4};
}

void Sheet::wire(std::vector<Point> points) {
  Meaning outer = std::exchange(picture.meaning, {Purpose::Wire, 0, picture.meaning.motion});
  picture.line(std::move(points));
  picture.meaning = std::move(outer);
}

void Sheet::earth(Point at, Domain domain) {
  const Point foot = at + Point{0, has_position(domain) ? 14.0 : 4.0};
  wire({at, foot});
  terminal(ground, at);
  has_position(domain) ? add_frame(picture, foot, 28, {0, 1}) : add_earth(picture, foot);
}

Text Sheet::styled(Text words) const { return look.symbols ? lettered(std::move(words)) : words; }

void Sheet::write(const std::vector<std::string>& lines, Point at, Anchor anchor) {
  at.y -= line_height * (static_cast<double>(lines.size()) - 1) / 2;
  for (std::size_t k = 0; k < lines.size(); ++k, at.y += line_height)
    picture.text(styled(
        {at, lines[k], anchor, k == 0 ? 13.0 : 12.0, k == 0 ? colours::ink : colours::grey}));
}

void Sheet::write_above(const std::vector<std::string>& lines, Point at) {
  write(lines, at - Point{0, line_height * static_cast<double>(lines.size()) / 2}, Anchor::Middle);
}

void Sheet::begin(std::size_t lead, Purpose purpose) {
  picture.meaning = {purpose, lead, picture.meaning.motion, leads[lead].name};
}

void Sheet::place(std::size_t lead, NodeId start, Point from, Point to) {
  const Lead& own = leads[lead];
  if (start != own.a) std::swap(from, to);
  const Point centre = 0.5 * (from + to);
  const Point along = (to - from).direction();
  terminal(own.a, from);
  terminal(own.b, to);
  wire({from, centre - symbol_reach * along});
  wire({centre + symbol_reach * along, to});
  centres[lead] = centre;
  begin(lead, Purpose::Symbol);
  // A line, or the box of an instance, that faces another stage is drawn across both.
  if ((own.of != Lead::Of::Instance && !own.type->is(Behaviour::Line)) || !facing.contains(lead))
    add_symbol(picture, network, own, centre, along, mirrored.contains(lead));
  picture.meaning = {.part = own.name};
  const double offset = along.x == 0 ? label_offset : 1.4 * label_offset;
  if (along.y == 0) {
    write_above(label(lead), centre - Point{0, 19});
  } else if (mirrored.contains(lead)) {
    write(label(lead), centre - Point{offset, 0}, Anchor::End);
  } else {
    write(label(lead), centre + Point{offset, 0}, Anchor::Start);
  }
  picture.meaning = {};
}

void Sheet::append(Sheet stage, Point offset) {
  for (const auto& [node, at] : stage.terminals_) terminal(node, at + offset);
  for (const auto& [lead, at] : stage.centres) centres[lead] = at + offset;
  for (const auto& [node, at] : stage.shafts) shafts[node] = at + offset;
  for (auto& [node, place] : stage.names_) {
    for (auto& [rest, track] : place.second) {
      rest = rest + offset;
      if (track) *track += picture.tracks.size();
    }
    names_.try_emplace(node, place.first + offset, place.second);
  }
  picture.append(std::move(stage.picture), offset);
}

/// A dot goes where a wire ends on others, and they leave in three directions or more.
void Sheet::add_junctions() {
  std::vector<std::pair<Point, Point>> pieces;
  std::map<Point, std::vector<Handle>> ends;
  for (const Shape& shape : picture.shapes) {
    if (shape.meaning.purpose != Purpose::Wire) continue;
    const auto& points = std::get<Path>(shape.form).points;
    for (std::size_t k = 0; k < points.size(); ++k) {
      ends.emplace(points[k], shape.meaning.motion);
      if (k > 0) pieces.emplace_back(points[k - 1], points[k]);
    }
  }
  for (const auto& [end, motion] : ends) {
    std::set<Point> ways;
    for (const auto& [from, to] : pieces) {
      if (!Box{end.x, end.y, end.x, end.y}.grown(0.1).meets(from, to)) continue;
      for (const Point way : {from - end, to - end}) {
        if (way.length() > 0.1)
          ways.insert({std::round(way.direction().x), std::round(way.direction().y)});
      }
    }
    picture.meaning = {.motion = motion, .standard = {"circ", end, end}};
    if (ways.size() >= 3) picture.circle(end, 3, {.colour = {}, .fill = colours::ink});
  }
}

Schematic Sheet::finish() {
  add_junctions();
  for (const auto& [node, place] : names_) {
    picture.meaning = {.motion = place.second};
    picture.text_near(styled({place.first, shortened(network.node_names[node], 20), Anchor::Start,
                              11, colours::blue}),
                      6);
  }
  picture.meaning = {};
  return {std::move(picture), std::move(terminals_)};
}

}  // namespace galvo::drawing
