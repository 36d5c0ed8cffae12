<!-- A satellite in the Earth's field, from the perigee of an inclined ellipse. Its energy and its
     angular momentum stay constant, its period is 2 pi sqrt(a^3 / mu), and its apogee is at
     a (1 + e). -->
<netlist version="1" title="Kepler orbit">
  <param name="mu" value="3.986004e14 m^3/s^2"/>
  <param name="mass" value="500 kg"/>
  <param name="semi_axis" value="14000 km"/>
  <param name="eccentricity" value="0.5"/>
  <param name="inclination" value="30 deg"/>
  <param name="perigee" value="semi_axis * (1 - eccentricity)"/>
  <param name="speed" value="sqrt(mu * (1 + eccentricity) / perigee)"/>

  <body name="earth" shape="sphere" radius="6371 km"/>
  <body name="satellite" mass="mass"/>
  <free name="flight" to="satellite" x0="perigee" vy0="speed * cos(inclination)" vz0="speed * sin(inclination)"/>
  <potential name="attraction" body="satellite" value="-mu * mass / r"/>

  <transient stop="2 * pi * sqrt(semi_axis^3 / mu)" points="361"/>
  <probe name="distance" value="sqrt(x(satellite)^2 + y(satellite)^2 + z(satellite)^2)" unit="km"/>
  <probe name="angular_momentum" value="lz(satellite)"/>
  <probe name="energy" value="stored()"/>
</netlist>
