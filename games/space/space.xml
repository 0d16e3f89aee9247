<?xml version="1.0" encoding="UTF-8"?>
<Blueprints>
  <Blueprint Name="ship">
    <Component Type="Body"/>
    <Component Type="Velocity"/>
    <Component Type="Look" Value="ship; 14"/>
    <Component Type="Hull" Value="100; 100; 100"/>
    <Component Type="Shield" Value="60; 60; 0.15"/>
    <Component Type="Engine" Value="0.45; 0.13"/>
    <Component Type="Helm"/>
    <Component Type="Gun" Value="{damage: 12, speed: 20, reload: 5}"/>
  </Blueprint>

  <Blueprint Name="shot">
    <Component Type="Look" Value="shot; 3"/>
  </Blueprint>

  <Blueprint Name="asteroid">
    <Component Type="Body"/>
    <Component Type="Velocity"/>
    <Component Type="Look" Value="asteroid; 30"/>
    <Component Type="Hull" Value="40; 40; 10"/>
  </Blueprint>

  <Blueprint Name="habitable asteroid" Extends="asteroid">
    <Component Type="Look"><Property Name="radius" Value="56"/></Component>
    <Component Type="Hull" Value="400; 400; -200"/>
    <Component Type="Habitat" Value="Outpost; 1200"/>
    <Component Type="Dock" Value="130; 0.2"/>
  </Blueprint>

  <Blueprint Name="station" EntityName="station">
    <Component Type="Body"/>
    <Component Type="Velocity"><Property Name="spin" Value="0.006"/></Component>
    <Component Type="Look" Value="station; 60"/>
    <Component Type="Hull" Value="900; 900; 300"/>
    <Component Type="Dock" Value="170; 0.6"/>
  </Blueprint>

  <!-- A station, plus combat. -->
  <Blueprint Name="war station" Extends="station">
    <Component Type="Shield" Value="200; 200; 0.2"/>
    <Component Type="Gun" Value="{damage: 14, speed: 13, reload: 14}"/>
    <Component Type="Turret" Value="480"/>
  </Blueprint>
</Blueprints>
