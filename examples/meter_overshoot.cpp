// How the resistance of its circuit damps a D'Arsonval meter. Run it from the project's root.

#include <galvo/galvo.hpp>
#include <iostream>

int main() {
  try {
    for (const std::string resistance : {"2k", "10k", "100k"}) {
      const auto meter =
          galvo::load("netlists/darsonval-voltage.xml",
                      {.set = {{"Rc", resistance}}, .probes = {{"angle", "x(coil)"}}});
      const double reading = galvo::steady(meter).table["angle"].front();
      const double peak = galvo::simulate(meter).ranges.front().maximum;
      std::cout << resistance << ": " << galvo::format_quantity(100 * (peak / reading - 1), "%", 3)
                << " overshoot\n";
    }
  } catch (const std::exception& error) {
    std::cerr << error.what();
    return 1;
  }
}
