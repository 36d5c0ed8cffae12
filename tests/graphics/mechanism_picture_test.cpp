// A mechanism is read back from its shapes: all of it must touch, and what is drawn as rigid must
// stay so through a run. What is jointed may reach no point but those of the model.

#include <boost/pending/disjoint_sets.hpp>

#include "graphics/mechanism/view.hpp"
#include "support/models.hpp"
#include "support/reading.hpp"

namespace galvo::test {
namespace {

using namespace picture;
using testing::IsEmpty;

const std::string downward = R"(<gravity y="-9.81"/> <transient stop="0.2"/>)";

Picture mechanism_of(const Model& shown) { return drawing::schematic(shown.network()).picture; }

/// Points along the outline of a shape.
std::vector<Point> samples_of(const Shape& shape) {
  std::vector<Point> all;
  if (const auto* ring = std::get_if<Circle>(&shape.form)) {
    for (int k = 0; k < 90; ++k)
      all.push_back(ring->centre +
                    ring->radius * Point{std::cos(4 * k * degree), std::sin(4 * k * degree)});
  } else if (const auto* path = std::get_if<Path>(&shape.form)) {
    for (std::size_t k = 0; k + (path->closed ? 0 : 1) < path->points.size(); ++k) {
      const Point span = path->points[(k + 1) % path->points.size()] - path->points[k];
      const int steps = 1 + static_cast<int>(span.length() / 2);
      for (int j = 0; j <= steps; ++j) all.push_back(path->points[k] + 1.0 * j / steps * span);
    }
  }
  return all;
}

bool touch(const Shape& a, const Shape& b) {
  const auto reaches = [](const Shape& one, Shape other) {
    if (auto* const path = std::get_if<Path>(&other.form))
      path->closed = path->closed || !path->pen.fill.empty();
    return std::ranges::any_of(samples_of(one), [&](Point at) {
      return other.meets(Box{at.x, at.y, at.x, at.y}.grown(2));
    });
  };
  return a.bounds().grown(4).meets(b.bounds().grown(4)) && (reaches(a, b) || reaches(b, a));
}

/// The parts that are not joined to the frame through shapes that touch. The shapes of one part
/// count as joined, since a symbol may have a gap in it.
std::set<std::string> adrift(const Picture& picture) {
  std::vector<const Shape*> pieces;
  for (const Shape& shape : picture.shapes) {
    if (shape.meaning.purpose >= Purpose::Frame) pieces.push_back(&shape);
  }
  const std::size_t frame = pieces.size();
  boost::disjoint_sets_with_storage<> sets(frame + 1);
  for (std::size_t k = 0; k < frame; ++k) {
    if (pieces[k]->meaning.purpose == Purpose::Frame) sets.union_set(k, frame);
    for (std::size_t j = 0; j < k; ++j) {
      const bool one_part =
          !pieces[k]->meaning.part.empty() && pieces[k]->meaning.part == pieces[j]->meaning.part;
      if (sets.find_set(j) != sets.find_set(k) && (one_part || touch(*pieces[j], *pieces[k])))
        sets.union_set(j, k);
    }
  }
  std::set<std::string> names;
  for (std::size_t k = 0; k < frame; ++k) {
    if (sets.find_set(k) != sets.find_set(frame)) names.insert(pieces[k]->meaning.part);
  }
  return names;
}

/// The parts that have neither a shape nor a caption.
std::vector<std::string> missing(const Network& network, const Picture& picture) {
  std::vector<std::string> names;
  const auto words = words_of(picture);
  for (PartId part = 0; part < network.part_count() && !network.mechanism->is_generated(part);
       ++part) {
    const std::string name(network.part_names[part]);
    const bool locked = network.type(part).wiring == Wiring::Named && !network.type(part).joint;
    const auto captions = [&](const std::string& text) { return text.starts_with(name + ": "); };
    const bool marked = !box_of(picture, name + ".x").empty();  // a joint that leaves all free
    const auto ends_here = [&](const Mechanism::Joint& joint) {
      return joint.from == part || joint.to == part;
    };
    const bool places_a_joint = network.type(part).tag == "point" &&
                                std::ranges::any_of(network.mechanism->joints, ends_here);
    if (!locked && !marked && !places_a_joint && box_of(picture, name).empty() &&
        words_of(picture, name).empty() && std::ranges::none_of(words, captions))
      names.push_back(name);
  }
  return names;
}

/// The length of a bar in each frame.
std::vector<double> lengths_of(const Picture& picture, const Shape& bar, std::size_t frames) {
  std::vector<double> lengths;
  for (std::size_t frame = 0; frame < frames; ++frame) {
    const auto at = [&](const Handle& end) {
      return end.track ? end.rest + picture.tracks[*end.track][frame] : end.rest;
    };
    lengths.push_back((at(bar.meaning.motion.at(1)) - at(bar.meaning.motion.at(0))).length());
  }
  return lengths;
}

bool lies_between(Point at, Point from, Point to) {
  return (at - from).length() + (at - to).length() < (to - from).length() + 0.01;
}

/// Where the model puts a body's centre, the ends of its rod, and all that is on it.
std::vector<Point> stated_points(const drawing::View& view, const Mechanism::Body& body) {
  const drawing::Poses& poses = view.scene.poses;
  std::vector<Point> points;
  for (const double end : {-0.5, 0.0, 0.5})
    points.push_back(
        view.project(poses.carrier(body.part)(poses.start)
                         .point({body.shape == BodyShape::Rod ? end * body.length : 0})));
  for (const Mechanism::Body& other : view.scene.network.mechanism->bodies) {
    if (other.on == body.part) points.push_back(view.at(poses.centre(other.part)));
  }
  return points;
}

/// Whether a shape of a pin or a slider is off its axis. A floor may be beside that, but along it.
bool is_off_axis(const drawing::View& view, const Mechanism::Joint& joint, const Path& path,
                 Purpose purpose) {
  const drawing::Axes from = view.scene.poses.carrier(joint.from)(view.scene.poses.start);
  const Point origin = view.project(from.origin);
  const Point side =
      view.way(from.origin, from.vector({joint.axis[0], joint.axis[1], joint.axis[2]})).turned();
  const auto distance = [&](Point at) {
    return (at - origin).x * side.x + (at - origin).y * side.y;
  };
  const auto [first, last] = std::pair(path.points.front(), path.points.back());
  if (purpose == Purpose::Member) return std::abs(distance(first)) + std::abs(distance(last)) > 0.1;
  const bool long_guide = joint.kind == JointKind::Slider && (last - first).length() > 30;
  return purpose == Purpose::Frame && long_guide &&
         std::abs(distance(first) - distance(last)) > 0.1;
}

/// Of a jointed model: bars that leave the lines between a body's own points, axles and rails that
/// leave their axes, and bodies that are not where the model puts them.
std::vector<std::string> inventions(const Network& network) {
  const drawing::Look look;
  const auto scene = drawing::legible_scene(network, look);
  drawing::View view(*scene);
  const Picture picture = drawing::paint(view);
  std::vector<std::string> found;
  for (const Shape& shape : picture.shapes) {
    const auto part = network.part_names.find(shape.meaning.part);
    const auto* path = std::get_if<Path>(&shape.form);
    if (!part || path == nullptr) continue;
    const auto joint = std::ranges::find(network.mechanism->joints, *part, &Mechanism::Joint::part);
    if (joint != network.mechanism->joints.end() && joint->kind <= JointKind::Slider &&
        is_off_axis(view, *joint, *path, shape.meaning.purpose))
      found.push_back(shape.meaning.part + " is off its axis");
    const Mechanism::Body* const body = network.mechanism->body(*part);
    if (body == nullptr || shape.meaning.purpose != Purpose::Bar ||
        (!body->jointed && has_inertia(network, *part)))
      continue;
    const auto points = stated_points(view, *body);
    const auto holds_it = [&](Point from) {
      return std::ranges::any_of(points, [&](Point to) {
        return lies_between(path->points.front(), from, to) &&
               lies_between(path->points.back(), from, to);
      });
    };
    if (std::ranges::none_of(points, holds_it))
      found.push_back(shape.meaning.part + " has a strut");
  }
  for (const Mechanism::Body& body : network.mechanism->bodies) {
    const std::string name(network.part_names[body.part]);
    const Point centre = view.at(scene->poses.centre(body.part));
    if (body.jointed && has_inertia(network, body.part) &&
        (scene->poses.shifts.contains(body.part) ||
         !box_of(picture, name).grown(17).meets(centre, centre)))
      found.push_back(name + " is out of place");
  }
  return found;
}

void expect_truthful(const Model& shown, const std::string& context) {
  const Network& network = shown.network();
  const Picture still = mechanism_of(shown);
  EXPECT_THAT(adrift(still), IsEmpty()) << context;
  EXPECT_THAT(missing(network, still), IsEmpty()) << context;
  EXPECT_THAT(clashes(still), IsEmpty()) << context;
  if (!network.mechanism->joints.empty()) {
    EXPECT_THAT(inventions(network), IsEmpty()) << context;
  }
  if (!drawing::Poses(network, nullptr).normal) return;
  const auto run = drawing::rough_run(network);
  ASSERT_TRUE(run) << context;
  const Picture moving = drawing::mechanism(network, {.motion = &*run});
  for (const Shape& shape : moving.shapes) {
    if (shape.meaning.purpose != Purpose::Bar) continue;
    const auto [least, most] = std::ranges::minmax(lengths_of(moving, shape, run->times.size()));
    EXPECT_NEAR(least, most, 0.1) << context << ": " << shape.meaning.part;
  }
}

/// How many different things of a kind there are, by where they are.
std::size_t count_of(const Picture& picture, Purpose purpose) {
  std::set<Point> places;
  for (const Shape& shape : picture.shapes) {
    const Point at = shape.bounds().centre();
    if (shape.meaning.purpose == purpose) places.insert({std::round(at.x), std::round(at.y)});
  }
  return places.size();
}

Box frame_of(const Picture& picture) {
  Box box;
  for (const Shape& shape : picture.shapes) {
    if (shape.meaning.purpose == Purpose::Frame) box.include(shape.bounds());
  }
  return box;
}

TEST(MechanismPictures, OfTheLibraryAreWholeAndTrue) {
  int count = 0;
  for (const std::string& name : examples()) {
    const Model shown = parse(example(name));
    if (!shown.network().mechanism) continue;
    expect_truthful(shown, name);
    ++count;
  }
  EXPECT_GE(count, 28);
}

TEST(MechanismPictures, APendulumHangsAtItsAngleFromACeiling) {
  const Picture picture = mechanism_of(model(downward + R"x(<coordinate name="theta" x0="30 deg"/>
      <body name="bob" mass="1" x="2*sin(theta)" y="-2*cos(theta)"/>)x"));
  const auto rod = std::ranges::find(picture.shapes, Purpose::Bar,
                                     [](const Shape& shape) { return shape.meaning.purpose; });
  ASSERT_NE(rod, picture.shapes.end());
  const auto [pivot, bob] = std::ranges::minmax(std::get<Path>(rod->form).points, {}, &Point::y);
  EXPECT_NEAR((bob - pivot).direction().x, 0.5, 1e-9);
  EXPECT_LE(frame_of(picture).bottom, pivot.y + 1e-9);
  EXPECT_THAT(words_of(picture, "theta"), testing::ElementsAre("θ"));
}

TEST(MechanismPictures, AtwoodsWeightsHangFromTheSidesOfTheirPulley) {
  const Picture picture = mechanism_of(shipped("atwood"));
  const Box pulley = box_of(picture, "pulley");
  EXPECT_NEAR(box_of(picture, "heavy").centre().x, pulley.left, 0.5);
  EXPECT_NEAR(box_of(picture, "light").centre().x, pulley.right, 0.5);
  EXPECT_GT(box_of(picture, "heavy").top, pulley.bottom);
  EXPECT_EQ(count_of(picture, Purpose::Bar), 0U);
}

TEST(MechanismPictures, NothingIsDrawnThatTheModelLacks) {
  for (const char* name : {"bead-on-wire", "spring-pendulum", "projectile", "two-masses"})
    EXPECT_EQ(count_of(mechanism_of(shipped(name)), Purpose::Bar), 0U) << name;
  const Picture picture = mechanism_of(shipped("spring-pendulum"));
  const auto zigzags = std::ranges::count_if(picture.shapes, [](const Shape& shape) {
    const auto* path = std::get_if<Path>(&shape.form);
    return path != nullptr && path->points.size() > 8 && shape.meaning.purpose != Purpose::Other;
  });
  EXPECT_EQ(zigzags, 1);
}

TEST(MechanismPictures, ABodyThatNothingIsKnownToHoldShowsItsPath) {
  for (
      const char* elements :
      {R"x(<coordinate name="s" x0="1"/> <body name="bead" mass="1" x="s" y="s^2 / 1 m"/>)x",
       R"x(<coordinate name="r" x0="1"/> <coordinate name="a" v0="1"/> <body name="bead" mass="1" x="r*cos(a)" y="r*sin(a)"/>)x"}) {
    const Model shown = model(downward + elements);
    expect_truthful(shown, elements);
    EXPECT_EQ(count_of(mechanism_of(shown), Purpose::Bar), 0U) << elements;
  }
}

TEST(MechanismPictures, AFourBarInFormulasIsClosed) {
  const std::string loop = downward + R"x(
      <coordinate name="a" x0="50 deg"/> <coordinate name="b" x0="20 deg"/> <coordinate name="c" x0="80 deg"/>
      <constraint name="cx" equation="cos(a) + 3*cos(b) = 3 + 2*cos(c)"/> <constraint name="cy" equation="sin(a) + 3*sin(b) = 2*sin(c)"/>)x";
  for (const char* bodies : {R"x(<body name="tip" mass="1" x="3 + 2*cos(c)" y="2*sin(c)"/>)x", R"x(
           <body name="crank" mass="1" inertia="0.1" angle="a" x="cos(a)/2" y="sin(a)/2"/>
           <body name="coupler" mass="1" inertia="0.1" angle="b" x="cos(a) + cos(b)" y="sin(a) + sin(b)"/>
           <body name="rocker" mass="1" inertia="0.1" angle="c" x="3 + cos(c)" y="sin(c)"/>)x"}) {
    const Model shown = model(loop + bodies);
    expect_truthful(shown, bodies);
    EXPECT_EQ(count_of(mechanism_of(shown), Purpose::Bar), 3U) << bodies;
    EXPECT_EQ(count_of(mechanism_of(shown), Purpose::Pin), 4U) << bodies;
  }
}

TEST(MechanismPictures, AWheelStandsOnTheLineThatItRollsOn) {
  for (
      const char* elements :
      {R"x(<coordinate name="a" v0="1"/> <body name="wheel" mass="1" inertia="1" x="0.3 m * a" angle="-a"/>)x",
       R"x(<coordinate name="a"/> <coordinate name="s" v0="1"/> <body name="wheel" mass="1" inertia="1" x="s" angle="a"/>
               <constraint name="grip" equation="der(s) = -0.3 m * der(a)"/>)x",
       R"x(<body name="wheel" mass="1" shape="disc" radius="0.3"/> <rolling name="a" to="wheel" v0="1"/>)x"}) {
    const Model shown = model(downward + elements);
    expect_truthful(shown, elements);
    EXPECT_NEAR(box_of(mechanism_of(shown), "wheel").bottom, frame_of(mechanism_of(shown)).top, 0.5)
        << elements;
  }
}

TEST(MechanismPictures, OfSpringsCordsAndGuidesAreWholeAndTrue) {
  for (const char* elements : {
           R"x(<coordinate name="x1"/>
           <coordinate name="x2"/>
           <coordinate name="theta" x0="0.5"/>
           <body name="m1" mass="1" x="x1"/>
           <body name="m2" mass="1" x="x2"/>
           <body name="bob" mass="1" x="x2+sin(theta)" y="-cos(theta)"/>
           <spring name="k1" nodes="x1 0" value="1"/>
           <damper name="c1" nodes="x1 0" value="1"/>
           <spring name="k2" nodes="x1 x2" value="1"/>
           <spring name="k3" nodes="x2 0" value="1"/>
           <torsion-spring name="kt" nodes="theta 0" value="1"/>)x",
           R"x(<coordinate name="X"/>
           <coordinate name="s" x0="0.3"/>
           <body name="wedge" mass="3" x="X"/>
           <body name="block" mass="1" x="X+s*cos(0.5)" y="0.6-s*sin(0.5)"/>)x",
           R"x(<body name="P" mass="1" shape="disc" radius="0.1"/>
           <pin name="a" to="P"/>
           <body name="A" mass="1"/>
           <body name="B" mass="2"/>
           <point name="L" x="-0.1"/>
           <point name="R" x="0.1"/>
           <slider name="ya" from="L" to="A" axis="y" x0="-0.5"/>
           <slider name="yb" from="R" to="B" axis="y" x0="-0.4"/>
           <cord name="c" from="A" over="P" to="B"/>
           <point name="W" x="0.6" y="-0.4"/>
           <spring-damper name="k" from="W" to="B" stiffness="10" damping="1" length="0.5"/>)x",
           R"x(<coordinate name="a"/>
           <coordinate name="b"/>
           <body name="J1" inertia="1" angle="a"/>
           <body name="J2" inertia="2" angle="b"/>
           <torsion-spring name="k" nodes="a b" value="1"/>
           <torque-source name="T" nodes="a" value="1"/>)x",
           R"x(<coordinate name="s"/>
           <body name="cyl" mass="1" inertia="0.02" x="s*cos(0.4)" y="-s*sin(0.4)" angle="-s/0.2 m"/>)x"})
    expect_truthful(model(downward + elements), elements);
}

TEST(MechanismPictures, OfJointsInSpaceAreWholeAndTrue) {
  for (
      const char* elements :
      {// A ball on a turntable
       R"x(<body name="table" rotation="z(7*t)"/> <body name="ball" mass="1" shape="sphere" radius="0.05"/>
          <rolling-on-plane name="R" from="table" to="ball" x0="0.2"/>)x",
       // A millstone
       R"x(<body name="arm"/> <pin name="a" to="arm" v0="2"/> <point name="e" on="arm" x="1" rotation="y(90 deg)"/>
          <body name="stone" mass="10" shape="disc" radius="0.5"/> <pin name="s" from="e" to="stone"/>)x",
       // Hooke's joint, with no lengths
       R"x(<body name="A" inertia="1,1,1"/> <body name="X"/> <body name="B" inertia="1,1,1"/>
          <point name="o" angle="30 deg"/> <pin name="a" to="A" axis="x" x0="0"/> <pin name="b" from="o" to="B" axis="x"/>
          <pin name="c" from="A" to="X" axis="z"/> <pin name="d" from="X" to="B" axis="y"/>)x",
       // A top in gimbals that have no shape
       R"x(<body name="outer"/> <body name="inner"/> <body name="top" mass="1" shape="disc" radius="0.1"/>
          <point name="tip" on="top" z="-0.1"/> <pin name="a" to="outer" axis="x"/>
          <pin name="b" from="outer" to="inner" axis="y"/> <pin name="c" from="inner" to="tip"/>)x",
       // An arm on a pillar, with a tool that slides
       R"x(<body name="base" inertia="1,1,1"/> <pin name="q1" to="base"/> <point name="s" on="base" z="0.5"/>
          <body name="boom" mass="1" shape="rod" length="1"/> <point name="root" on="boom" x="-0.5"/>
          <pin name="q2" from="s" to="root" axis="-y" x0="0.4"/> <body name="tool" mass="1"/>
          <slider name="q3" from="boom" to="tool" x0="0.7"/>)x"})
    expect_truthful(
        model(std::string(R"(<gravity z="-9.81"/> <transient stop="0.2"/>)") + elements), elements);
}

TEST(MechanismPictures, OfJointsInAPlaneAreWholeAndTrue) {
  const std::string slope =
      R"x(<slider name="X" to="W"/> <point name="f" on="W" y="0.3" angle="-30 deg"/>
      <body name="B" mass="1"/> <slider name="s" from="f" to="B"/>)x";
  for (const std::string& elements :
       {slope + R"x(<body name="W" mass="3" shape="box" length="1" width="0.3" height="0.3"/>)x",
        slope + R"x(<body name="W" mass="3"/>)x",
        // A movable pulley
        std::string(
            R"x(<point name="c" x="-0.2"/> <point name="o" x="0.1"/> <point name="r" x="0.2"/>
          <body name="P" mass="2" shape="disc" radius="0.1"/> <planar name="q" to="P" x0="-0.1" y0="-3"/>
          <body name="W" mass="1" shape="disc" radius="0.1"/> <pin name="ax" from="o" to="W"/>
          <body name="m" mass="2"/> <slider name="s" from="r" to="m" axis="y" x0="-1"/>
          <cord name="C" from="c" over="P W" to="m"/>)x"),
        // A ball on a beam, which also bears a weight
        std::string(
            R"x(<body name="beam" mass="1" shape="box" length="1" width="0.03" height="0.05"/>
          <pin name="a" to="beam" x0="0.1"/> <point name="top" on="beam" y="0.015"/> <body name="weight" mass="1" on="beam" x="-0.4"/>
          <body name="ball" mass="0.1" shape="sphere" radius="0.04"/> <rolling name="b" from="top" to="ball" x0="-6"/>)x")})
    expect_truthful(model(downward + elements), elements);
}

TEST(MechanismPictures, ALoopThatStartsFlatIsShownLater) {
  const Picture picture = mechanism_of(shipped("slider-crank"));
  const Box crank = box_of(picture, "crank");
  EXPECT_GT(crank.height(), 0.8 * crank.width());
  EXPECT_GT(crank.height(), 60);
  EXPECT_THAT(words_of(picture), testing::Contains(testing::StartsWith("It starts flat")));
  EXPECT_THAT(words_of(mechanism_of(shipped("double-four-bar"))),
              testing::Not(testing::Contains(testing::StartsWith("It starts flat"))));
}

TEST(MechanismPictures, AMotorsShaftReachesItsArm) {
  const Picture picture = mechanism_of(shipped("motor-arm"));
  const Box gears = box_of(picture, "box");
  const Box arm = box_of(picture, "arm");
  EXPECT_GT(arm.top, gears.top);
  EXPECT_LT(arm.top, gears.bottom);
  for (int k = 0; gears.right + 5 * k < arm.left - 20; ++k) {
    const double x = gears.right + 5 * k;
    EXPECT_FALSE(picture.is_clear({x, arm.top - 1, x + 1, arm.top + 1})) << x;
  }
}

TEST(MechanismPictures, InSpaceADiscIsAnEllipseAndTheNearSideIsLarger) {
  const Picture picture = mechanism_of(model(R"x(<gravity z="-9.81"/> <coordinate name="a"/>
      <body name="near" mass="1" shape="sphere" radius="0.2" x="1" rotation="x(a)"/>
      <body name="far" mass="1" shape="sphere" radius="0.2" x="-1" rotation="y(a)"/>
      <body name="plate" mass="1" shape="disc" radius="0.4" rotation="z(a)"/>)x"));
  const auto radius = [&](const char* name) {
    const auto found = std::ranges::find_if(picture.shapes, [&](const Shape& shape) {
      return shape.meaning.part == name && std::holds_alternative<Circle>(shape.form);
    });
    return found == picture.shapes.end() ? 0 : std::get<Circle>(found->form).radius;
  };
  EXPECT_GT(radius("near"), 1.1 * radius("far"));
  EXPECT_GT(radius("far"), 0);
  const auto plate = std::ranges::find_if(picture.shapes, [](const Shape& shape) {
    return shape.meaning.part == "plate" && shape.meaning.purpose == Purpose::Member;
  });
  ASSERT_NE(plate, picture.shapes.end());
  EXPECT_LT(plate->bounds().height(), 0.6 * plate->bounds().width());
}

}  // namespace
}  // namespace galvo::test
