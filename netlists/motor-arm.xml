<!-- Circuit and mechanism in one model. A geared motor lifts an arm from hanging toward level, on a
     voltage in proportion to the angle still to go. The back-EMF damps the move, and the arm stops
     a little short, where that voltage just carries its weight. -->
<netlist version="1" title="Motor-driven arm">
  <param name="target" value="90 deg"/>
  <param name="length" value="0.4 m"/>

  <voltage-source name="amp" nodes="in 0" value="15 V/rad * (target - theta)"/>
  <resistor name="Ra" nodes="in mid" value="2 Ohm"/>
  <inductor name="La" nodes="mid emf" value="4 mH"/>
  <motor name="M" nodes="emf 0 rotor 0" value="50 mN*m/A"/>
  <inertia name="J" nodes="rotor" value="100 g*cm^2"/>
  <gear name="box" nodes="rotor 0 theta 0" value="40"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="theta"/>
  <body name="arm" mass="1.2 kg" inertia="1.2 kg * length^2 / 12" angle="theta"
        x="length / 2 * sin(theta)" y="-length / 2 * cos(theta)"/>

  <transient stop="1 s" points="501"/>
  <probe name="angle" value="theta" unit="deg"/>
  <probe name="current" value="i(La)"/>
</netlist>
