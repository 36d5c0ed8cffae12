// What is drawn between two stages whose leads face each other.

#include <algorithm>
#include <numbers>

#include "graphics/schematic/stage.hpp"
#include "graphics/schematic/symbols.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;

class Coupler {
 public:
  Coupler(Sheet& sheet, const Subnetwork& before, Sheet stage, const Subnetwork& after)
      : sheet_(sheet),
        stage_(std::move(stage)),
        first_(sheet.leads[before.exit[0]]),
        second_(sheet.leads[after.entry[0]]),
        coupling_(sheet.cut.couplings[first_.coupling.value_or(0)]) {
    for (const std::size_t k : before.exit) exit_.include(sheet.centres.at(k));
    for (const std::size_t k : after.entry) entry_.include(stage_.centres.at(k));
    from_ = exit_.centre();
  }

  void run() {
    const Glyph glyph = first_.type->glyph;
    const bool circuits = !has_position(first_.domain) && !has_position(second_.domain);
    if (first_.of == Lead::Of::Instance && first_.pins.empty() && second_.pins.empty()) {
      box();
    } else if (first_.type->is(Behaviour::Line)) {
      line();
    } else if (circuits && (glyph == Glyph::Inductor || glyph == Glyph::Gyrator)) {
      glyph == Glyph::Inductor ? core() : gyration();
    } else if (glyph == Glyph::Gear) {
      gears();
    } else if (glyph == Glyph::Lever) {
      lever();
    } else if (glyph == Glyph::Rack) {
      rack();
    } else {
      link();
    }
    picture_.meaning = {};
  }

 private:
  /// Sets the stage down with `room` between it and all before it, and its entry `drop` lower.
  void place(double room, double drop = 0) {
    const double edge = picture_.bounds().right;
    const Point offset{std::ceil(edge + room - stage_.picture.bounds().left),
                       from_.y + drop - entry_.centre().y};
    to_ = entry_.centre() + offset;
    middle_ = {std::round(edge + room / 2), from_.y};
    sheet_.append(std::move(stage_), offset);
    picture_.meaning = {.part = coupling_.name};
  }

  [[nodiscard]] double words() const { return Sheet::width(coupling_.label); }

  /// The size of the ratio, within what can be drawn.
  [[nodiscard]] double ratio() const { return std::clamp(std::abs(value()), 1 / 2.5, 2.5); }
  [[nodiscard]] double value() const {
    return sheet_.network.constant(first_.part, "value").value_or(1);
  }

  /// As near above a point as it is clear of all else.
  void label(Point at) {
    const double height = 15 * static_cast<double>(coupling_.label.size());
    while (!picture_.is_clear(
        Box{at.x - words() / 2, at.y - height, at.x + words() / 2, at.y}.grown(2)))
      at.y -= 2;
    sheet_.write_above(coupling_.label, at);
  }

  void core() {
    place(16);
    const double half = std::max(exit_.height(), entry_.height()) / 2 + 22;
    const Point centre = 0.5 * (from_ + to_);
    for (const double x : {-2.5, 2.5})
      picture_.line({centre + Point{x, -half}, centre + Point{x, half}}, {.width = 1.2});
    label(centre - Point{0, half});
  }

  void gyration() {
    place(10);
    const Point above = 0.5 * (from_ + to_) - Point{0, 28};
    const Point way{first_.port == 0 ? 11.0 : -11.0, 0};
    picture_.arrow(above - way, above + way);
    label(above);
  }

  void box() {
    const bool left = has_position(first_.domain);
    const bool right = has_position(second_.domain);
    place(std::max(words() + 16, 60.0));
    const Box box{from_.x - (left ? 0 : 16), from_.y - symbol_reach, to_.x + (right ? 0 : 16),
                  to_.y + symbol_reach};
    picture_.meaning.purpose = Purpose::Symbol;
    picture_.meaning.owner = coupling_.leads[0];
    picture_.rectangle(box, {.fill = colours::faint});
    sheet_.write(coupling_.label, box.centre(), Anchor::Middle);
  }

  /// Two long conductors, or else one long bar.
  void line() {
    place(std::max(words() + 16, 110.0));
    picture_.meaning.purpose = Purpose::Symbol;
    picture_.meaning.owner = coupling_.leads[0];
    const bool solid = has_position(first_.domain);
    const double half = solid ? 7 : 3.5;
    const double stub = solid ? 0 : 16;
    for (const double offset :
         solid ? std::vector{0.0} : std::vector{-symbol_reach, symbol_reach}) {
      const double y = from_.y + offset;
      picture_.line({{from_.x, y}, {to_.x, y}});
      picture_.rectangle({from_.x + stub, y - half, to_.x - stub, y + half},
                         {.fill = colours::faint});
    }
    picture_.meaning = {.part = coupling_.name};
    label(0.5 * (from_ + to_));
  }

  /// A shaft or a rod where there is one, and otherwise a dashed line.
  void link() {
    const bool boxed = !first_.pins.empty() || !second_.pins.empty();
    place(boxed ? 30 : std::max(words() + 8, 40.0));
    const auto reach = [](const Lead& lead) {
      return Point{has_position(lead.domain) || !lead.pins.empty() ? 0.0 : 16.0, 0};
    };
    const Glyph glyph = first_.type->glyph;
    const bool solid =
        (has_position(first_.domain) || has_position(second_.domain)) &&
        (boxed || glyph == Glyph::Motor || glyph == Glyph::Galvanometer || glyph == Glyph::Pump);
    picture_.line({from_ + reach(first_), to_ - reach(second_)},
                  solid ? Pen{} : Pen{.colour = colours::blue, .dashed = true});
    if (!boxed) return label(middle_ - Point{0, 3});
    for (const auto& [lead, centre] : {std::pair(&first_, from_), std::pair(&second_, to_)}) {
      if (reach(*lead).x > 0)
        add_symbol(picture_, sheet_.network, *lead, centre, {0, lead->a == ground ? -1.0 : 1.0});
    }
  }

  /// Seen edge on. The faster wheel is the smaller.
  void gears() {
    constexpr double distance = 64;
    const double n = first_.port == 0 ? ratio() : 1 / ratio();
    const double radius = std::round(distance / (1 + n));
    place(std::max(words() + 8, 44.0), distance);
    const Point lower{middle_.x, to_.y};
    picture_.line({from_, middle_});
    picture_.line({lower, to_});
    for (const auto& [centre, half] :
         {std::pair(middle_, radius), std::pair(lower, distance - radius)}) {
      const double side = centre == lower ? 6 : 9;
      picture_.rectangle({centre.x - 13, centre.y - 4, centre.x + 13, centre.y + 4},
                         {.fill = colours::paper});
      picture_.rectangle({centre.x - side, centre.y - half, centre.x + side, centre.y + half},
                         {.fill = colours::faint});
      for (int k = -4; k <= 4; ++k) {
        const double y = centre.y + half * std::sin(k * std::numbers::pi / 10);
        picture_.line({{centre.x - side, y}, {centre.x + side, y}}, {.width = 0.7});
      }
    }
    label(middle_ - Point{0, radius});
  }

  /// Ends that move the same way are on the same side of the pivot.
  void lever() {
    const double n = first_.port == 0 ? ratio() : 1 / ratio();
    const double arm = std::round(n > 1 ? 72 : 72 * n);
    const double other = std::round(std::copysign(arm / n, value()));
    place(std::max(words() + 8, 56.0), arm - other);
    const Point pivot = middle_ + Point{0, arm};
    const Point end{middle_.x, to_.y};
    picture_.line({from_, middle_});
    picture_.line({end, to_});
    picture_.line({{end.x, std::min(middle_.y, end.y)}, {end.x, std::max(pivot.y, end.y)}},
                  {.width = 4});
    picture_.polygon({pivot, pivot + Point{14, -8}, pivot + Point{14, 8}},
                     {.width = 1, .fill = colours::faint});
    add_frame(picture_, pivot + Point{14, 0}, 22, {1, 0});
    for (const Point pin : {middle_, pivot, end})
      picture_.circle(pin, 3.5, {.fill = colours::paper});
    label({end.x, std::min(middle_.y, end.y) - 4});
  }

  /// The pinion stands on the rack.
  void rack() {
    constexpr double height = 24;
    const bool pinion_first = is_angle(first_.domain);
    place(std::max(words() + 8, 84.0), pinion_first ? height : -height);
    const Point pinion{middle_.x, std::min(from_.y, to_.y)};
    const Point bar = pinion + Point{0, height};
    picture_.line({from_, pinion_first ? pinion : bar});
    picture_.line({pinion_first ? bar : pinion, to_});
    std::vector<Point> rack = {bar + Point{36, 4}, bar + Point{-36, 4}};
    std::vector<Point> wheel;
    for (int k = 0; k <= 18; ++k)
      rack.push_back(bar + Point{-36.0 + 4 * k, k % 2 == 0 ? -2.0 : -7.0});
    for (int k = 0; k < 28; ++k) {
      const double turn = k * std::numbers::pi / 14;
      wheel.push_back(pinion + (k % 2 == 0 ? 17 : 21) * Point{std::cos(turn), std::sin(turn)});
    }
    picture_.polygon(std::move(rack), {.width = 1, .fill = colours::faint});
    picture_.polygon(std::move(wheel), {.width = 1});
    picture_.circle(pinion, 3, {.fill = colours::ink});
    label(pinion - Point{0, 21});
  }

  Sheet& sheet_;
  Picture& picture_ = sheet_.picture;
  Sheet stage_;
  const Lead& first_;
  const Lead& second_;
  const Coupling& coupling_;
  Box exit_;   // of the centres of the leads, on the sheet
  Box entry_;  // the same, on the stage's own
  Point from_;
  Point to_;
  Point middle_;  // of the room between the stages, level with `from_`
};

}  // namespace

void join_stages(Sheet& sheet, const Subnetwork& before, Sheet stage, const Subnetwork& after) {
  Coupler(sheet, before, std::move(stage), after).run();
}

}  // namespace galvo::drawing
