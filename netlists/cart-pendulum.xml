<!-- A steady push on a cart that carries a pendulum. The bob lags and swings, and the cart feels it
     and advances unevenly, while their common centre of mass accelerates at a constant rate. -->
<netlist version="1" title="Pendulum on a pushed cart">
  <param name="length" value="0.6 m"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="track"/>
  <coordinate name="theta"/>
  <body name="cart" mass="2 kg" x="track"/>
  <body name="bob" mass="0.5 kg" x="track + length * sin(theta)" y="-length * cos(theta)"/>
  <load name="push" body="cart" fx="5 N"/>

  <transient stop="3 s" points="301"/>
  <probe name="travel" value="x(cart)"/>
  <probe name="angle" value="theta" unit="deg"/>
</netlist>
