<!-- The angle is measured from straight up. A force that reads the state drives the cart under the
     bob, then brings both back to the middle of the track. Set gain to 0, and the pendulum falls.
     -->
<netlist version="1" title="Inverted pendulum, balanced on a cart">
  <param name="gain" value="1"/>
  <param name="length" value="0.6 m"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="track"/>
  <coordinate name="theta" x0="10 deg"/>
  <body name="cart" mass="2 kg" x="track"/>
  <body name="bob" mass="0.5 kg" x="track + length * sin(theta)" y="length * cos(theta)"/>
  <load name="control" body="cart"
        fx="gain * (90 N/rad * theta + 20 N*s/rad * v(theta)
                  + 8 N/m * track + 12 N*s/m * v(track))"/>

  <transient stop="5 s" points="251"/>
  <probe name="travel" value="x(cart)"/>
  <probe name="angle" value="theta" unit="deg"/>
</netlist>
