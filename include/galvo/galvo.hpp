#pragma once

// The whole public API.

#include "galvo/ac.hpp"
#include "galvo/check.hpp"
#include "galvo/convert.hpp"
#include "galvo/diagnostic.hpp"
#include "galvo/equations.hpp"
#include "galvo/formulation.hpp"
#include "galvo/kinematics.hpp"
#include "galvo/model.hpp"
#include "galvo/output.hpp"
#include "galvo/progress.hpp"
#include "galvo/quantity.hpp"
#include "galvo/simulate.hpp"
#include "galvo/steady.hpp"
#include "galvo/table.hpp"
#include "galvo/version.hpp"
