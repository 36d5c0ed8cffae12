#include <algorithm>
#include <utility>

#include "graphics/plot/figure.hpp"
#include "graphics/plot/scale.hpp"

namespace galvo::plotting {
namespace {

using namespace picture;

constexpr double frame_width = 640;

/// Past the seven colours, lines are dashed.
Pen pen_of(const Series& series) {
  return {.colour = colours::series(series.colour),
          .width = 1.6,
          .dashed = series.dashed || series.colour / 7 % 2 == 1};
}

/// Halfway along a line, if that is long enough to bear it.
void add_arrowhead(Picture& picture, const std::vector<Point>& points, std::string_view colour) {
  double length = 0;
  for (std::size_t k = 1; k < points.size(); ++k) length += (points[k] - points[k - 1]).length();
  if (length < 60) return;
  double left = length / 2;
  std::size_t k = 1;
  for (; (points[k] - points[k - 1]).length() < left; ++k)
    left -= (points[k] - points[k - 1]).length();
  const Point along = (points[k] - points[k - 1]).direction();
  const Point at = points[k - 1] + left * along;
  picture.polygon({at + 6 * along, at - 5 * along + 4.5 * along.turned(),
                   at - 5 * along - 4.5 * along.turned()},
                  {.colour = {}, .fill = colour});
}

void add_marks(Picture& picture, const Series& series, const std::vector<Point>& points,
               bool pale = false) {
  if (points.empty()) return;
  Pen pen = pen_of(series);
  if (pale) pen.opacity = 0.45;
  const Pen solid{.colour = {}, .fill = pen.colour};
  if (series.mark == Mark::Area)
    picture.polygon(points, {pen.colour, 1.2, pen.colour, false, 0.35});
  if (series.mark <= Mark::DottedLine) picture.line(points, pen);
  if (series.directed) add_arrowhead(picture, points, pen.colour);
  for (const Point at : points) {
    if (series.mark == Mark::DottedLine || (series.mark == Mark::Line && points.size() == 1))
      picture.circle(at, 2.8, solid);
    if (series.mark == Mark::Dot) picture.circle(at, points.size() > 200 ? 2 : 3.2, solid);
    if (series.mark == Mark::Ring) picture.circle(at, 5 * series.size, {pen.colour, 1.6});
    if (series.mark != Mark::Cross) continue;
    for (const Point arm : {Point{4.5, 4.5}, Point{4.5, -4.5}})
      picture.line({at - arm, at + arm}, {pen.colour, 2});
  }
}

/// Returns the height that it takes.
double add_legend(Picture& picture, const Panel& panel, double top) {
  if (panel.series.size() == 1 &&
      (panel.series[0].name.empty() || panel.series[0].name == panel.y.name))
    return 0;
  Point at{0, top + 8};
  for (const Series& series : panel.series) {
    const std::string name = shortened(series.name, 60);
    const double room = 44 + text_width(name, 12);
    if (at.x > 0 && at.x + room > frame_width) at = {0, at.y + 17};
    if (series.mark == Mark::Area) {
      add_marks(picture, series,
                {at + Point{4, -5}, at + Point{20, -5}, at + Point{20, 5}, at + Point{4, 5}});
    } else {
      add_marks(picture, {.mark = series.mark, .colour = series.colour, .dashed = series.dashed},
                series.mark <= Mark::DottedLine ? std::vector{at, at + Point{20, 0}}
                                                : std::vector{at + Point{14, 0}});
    }
    picture.text({at + Point{26, 0}, name, Anchor::Start, 12});
    at.x += room;
  }
  return at.y + 12 - top;
}

/// Those on one point stand one above another.
void add_notes(Picture& picture, const std::vector<Note>& notes) {
  for (auto note = notes.begin(); note != notes.end(); ++note) {
    const auto below = std::count_if(
        notes.begin(), note, [&](const Note& other) { return (other.at - note->at).length() < 8; });
    picture.text({note->at + Point{9, -13 - 13 * static_cast<double>(below)}, note->text,
                  Anchor::Start, 12, colours::series(note->colour)});
  }
}

void add_level(Picture& picture, const Level& level, double place, const Box& frame) {
  if (!std::isfinite(place)) return;
  const Pen pen{.width = 1.4, .dashed = true};
  if (!level.of_x) {
    picture.line({{frame.left, place}, {frame.right, place}}, pen);
    return picture.text({{frame.left + 6, place - 9}, level.text, Anchor::Start, 12});
  }
  picture.line({{place, frame.top}, {place, frame.bottom}}, pen);
  picture.text({{place + (place < frame.centre().x ? -9 : 9), frame.top + 5},
                level.text,
                Anchor::End,
                12,
                colours::ink,
                true});
}

void add_panel(Picture& picture, const Panel& panel, const Box& frame, const Scale& x,
               const Scale& y, bool labelled) {
  const auto across = [&](double value) { return frame.left + frame.width() * x.fraction(value); };
  const auto down = [&](double value) { return frame.bottom - frame.height() * y.fraction(value); };
  const auto rule = [&](const Tick& tick) {
    return tick.value == 0 && panel.plane ? Pen{colours::grey, 1}
                                          : Pen{colours::faint, tick.label.empty() ? 0.5 : 1};
  };
  for (const Tick& tick : x.ticks()) {
    picture.line({{across(tick.value), frame.top}, {across(tick.value), frame.bottom}}, rule(tick));
    if (labelled)
      picture.text({{across(tick.value), frame.bottom + 14}, tick.label, Anchor::Middle, 12});
  }
  double widest = 36;
  for (const Tick& tick : y.ticks()) {
    picture.line({{frame.left, down(tick.value)}, {frame.right, down(tick.value)}}, rule(tick));
    picture.text({{frame.left - 7, down(tick.value)}, tick.label, Anchor::End, 12});
    widest = std::max(widest, text_width(tick.label, 12));
  }
  picture.rectangle(frame, {colours::grey, 1});
  if (labelled) picture.text({{frame.centre().x, frame.bottom + 34}, x.title(), Anchor::Middle});
  const double size =
      std::min(13.0, 13 * (frame.height() + 10) / std::max(1.0, text_width(y.title())));
  picture.text({{frame.left - widest - 20, frame.centre().y},
                y.title(),
                Anchor::Middle,
                size,
                colours::ink,
                true});
  for (const auto [k, pale] : layers_of(panel)) {
    const Series& series = panel.series[k];
    std::vector<Point> run;
    for (const Point point : series.points) {
      const Point at{across(point.x), down(point.y)};
      if (std::isfinite(at.x) && std::isfinite(at.y)) {
        run.push_back({at.x, std::clamp(at.y, frame.top, frame.bottom)});
      } else {
        add_marks(picture, series, std::exchange(run, {}), pale);
      }
    }
    add_marks(picture, series, run, pale);
  }
  std::vector<Note> notes = panel.notes;
  for (Note& note : notes) note.at = {across(note.at.x), down(note.at.y)};
  add_notes(picture, notes);
  for (const Level& level : panel.levels)
    add_level(picture, level, level.of_x ? across(level.value) : down(level.value), frame);
}

/// Widened about its middle, to the shape of a frame.
Box shaped_as(const Box& extent, double width, double height) {
  const double scale = std::max(extent.width() / width, extent.height() / height) / 2;
  const Point middle = extent.centre();
  return {middle.x - scale * width, middle.y - scale * height, middle.x + scale * width,
          middle.y + scale * height};
}

}  // namespace

std::vector<Layer> layers_of(const Panel& panel) {
  // A curve that crosses the frame this often leaves no white between its strokes.
  constexpr double solid_crossings = frame_width / 4;
  std::vector<double> travels;
  std::vector<Layer> layers;
  for (const Series& series : panel.series) {
    double travel = 0;
    Box range;
    for (std::size_t k = 1; k < series.points.size() && series.mark == Mark::Line; ++k) {
      const double step = std::abs(series.points[k].y - series.points[k - 1].y);
      if (!std::isfinite(step)) continue;
      travel += step;
      range.include(series.points[k]);
    }
    layers.push_back({travels.size(), panel.series.size() > 1 && !panel.plane && travel > 0 &&
                                          travel > solid_crossings * range.height()});
    // An area that is stacked on another goes behind it, or its outline would hide that one's.
    if (series.mark == Mark::Area) travel = static_cast<double>(travels.size());
    travels.push_back(series.mark == Mark::Line || series.mark == Mark::Area ? travel : INFINITY);
  }
  std::ranges::stable_sort(layers, std::greater(),
                           [&](Layer layer) { return travels[layer.series]; });
  return layers;
}

Picture paint(const Figure& figure, const std::string& title) {
  Picture picture;
  picture.text({{0, -16}, shortened(title, 70), Anchor::Start, 15});
  const auto shares_x = [](const Panel& a, const Panel& b) { return !a.plane && a.x == b.x; };
  std::vector<Box> extents(figure.size());
  std::ranges::transform(figure, extents.begin(), extent_of);
  double top = 0;
  for (std::size_t k = 0; k < figure.size(); ++k) {
    const Panel& panel = figure[k];
    Box span = extents[k];
    for (std::size_t j = 0; j < figure.size(); ++j) {
      if (shares_x(panel, figure[j])) span.include(extents[j]);
    }
    const bool labelled = k + 1 == figure.size() || !shares_x(panel, figure[k + 1]);
    const double height = figure.size() == 1 || panel.equal ? (panel.plane ? 420 : 320)
                          : panel.plane                     ? 300
                                                            : 180;
    if (panel.equal && !span.empty()) span = extents[k] = shaped_as(span, frame_width, height);
    const bool marked =
        panel.plane || (!panel.series.empty() && panel.series[0].mark != Mark::Line);
    top += add_legend(picture, panel, top);
    add_panel(
        picture, panel, {0, top, frame_width, top + height},
        Scale(panel.x, span.left, span.right, 8, marked),
        Scale(panel.y, extents[k].top, extents[k].bottom, static_cast<int>(height / 32), true),
        labelled);
    top += height + (labelled ? 56 : 16);
  }
  return picture;
}

}  // namespace galvo::plotting
