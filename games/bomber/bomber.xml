<?xml version="1.0" encoding="UTF-8"?>
<Blueprints>
  <Blueprint Name="player">
    <Component Type="Bomber" Value="{bombs: 1, power: 2}"/>
    <Component Type="Actions"/>
    <Component Type="Velocity"/>
    <Component Type="Walker" Value="0.06"/>
    <Component Type="Collider" Value="0.42"/>
    <Component Type="Collector"/>
  </Blueprint>

  <Blueprint Name="bomb">
    <Component Type="Fuse" Value="150"/>
  </Blueprint>

  <Blueprint Name="flame">
    <Component Type="Flame"/>
    <Component Type="Lifetime" Value="28"/>
  </Blueprint>

  <!-- A crate leaves each of these with a chance of its percent. -->
  <Blueprint Name="extra bomb">
    <Component Type="PowerUp" Value="bomb; 11"/>
    <Component Type="Pickup"/>
  </Blueprint>
  <Blueprint Name="power" Extends="extra bomb"><Component Type="PowerUp" Value="power; 11"/></Blueprint>
  <Blueprint Name="speed" Extends="extra bomb"><Component Type="PowerUp" Value="speed; 6"/></Blueprint>
  <Blueprint Name="remote" Extends="extra bomb"><Component Type="PowerUp" Value="remote; 2"/></Blueprint>
  <Blueprint Name="shield" Extends="extra bomb"><Component Type="PowerUp" Value="shield; 2"/></Blueprint>
  <Blueprint Name="curse" Extends="extra bomb"><Component Type="PowerUp" Value="curse; 3"/></Blueprint>
</Blueprints>
