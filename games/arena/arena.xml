<?xml version="1.0" encoding="UTF-8"?>
<!-- Distances are in tiles, and times in ticks, of which there are 60 a second. Whatever has an
     Enemy comes in waves, and whatever has a Loot may be dropped. -->
<Blueprints>
  <Blueprint Name="creature">
    <Component Type="Actions"/>
    <Component Type="Velocity"/>
    <Component Type="Collider" Value="0.35"/>
  </Blueprint>

  <Blueprint Name="hero" Extends="creature">
    <Component Type="Hero"/>
    <Component Type="Collector"/>
    <Component Type="Health" Value="100"/>
    <Component Type="Walker" Value="0.105"/>
    <Component Type="Look" Value="disc; 0.38; 110; 240; 255"/>
    <Component Type="Weapon" Value="{name: pistol, bullet: bolt, reload: 8}"/>
  </Blueprint>

  <!-- Bullets -->
  <Blueprint Name="bolt">
    <Component Type="Bullet" Value="{damage: 6, speed: 0.42}"/>
    <Component Type="Lifetime" Value="60"/>
    <Component Type="Look" Value="disc; 0.11; 150; 255; 220"/>
  </Blueprint>
  <Blueprint Name="pellet" Extends="bolt">
    <Component Type="Lifetime" Value="24"/>
    <Component Type="Look" Value="disc; 0.09; 255; 230; 130"/>
  </Blueprint>
  <Blueprint Name="spark" Extends="bolt">
    <Component Type="Bullet" Value="{damage: 1.5, speed: 0.1}"/>
    <Component Type="Lifetime" Value="130"/>
    <Component Type="Look" Value="disc; 0.07; 120; 170; 255"/>
  </Blueprint>
  <Blueprint Name="spit">
    <Component Type="Bullet" Value="{damage: 7, speed: 0.11}"/>
    <Component Type="Lifetime" Value="200"/>
    <Component Type="Look" Value="disc; 0.13; 255; 90; 150"/>
  </Blueprint>
  <Blueprint Name="spore" Extends="spit">
    <Component Type="Bullet" Value="{damage: 4, speed: 0.04}"/>
    <Component Type="Lifetime" Value="420"/>
    <Component Type="Look" Value="disc; 0.09; 255; 140; 60"/>
  </Blueprint>

  <!-- Enemies -->
  <Blueprint Name="crawler" Extends="creature">
    <Component Type="Enemy" Value="{first_wave: 1, cost: 1, bite: 8}"/>
    <Component Type="Health" Value="10"/>
    <Component Type="Walker" Value="0.045"/>
    <Component Type="Look" Value="square; 0.36; 255; 100; 90"/>
  </Blueprint>
  <Blueprint Name="dart" Extends="crawler">
    <Component Type="Enemy" Value="{first_wave: 2}"/>
    <Component Type="Health" Value="5"/>
    <Component Type="Walker" Value="0.08"/>
    <Component Type="Look" Value="triangle; 0.36; 255; 210; 80"/>
  </Blueprint>
  <Blueprint Name="spitter" Extends="crawler">
    <Component Type="Enemy" Value="{first_wave: 3, cost: 4, range: 8}"/>
    <Component Type="Health" Value="22"/>
    <Component Type="Look" Value="triangle; 0.48; 230; 110; 255"/>
    <Component Type="Weapon" Value="{bullet: spit, reload: 90, bullets: 3, spread: 0.5}"/>
  </Blueprint>
  <Blueprint Name="brute" Extends="crawler">
    <Component Type="Enemy" Value="{first_wave: 4, cost: 7, bite: 22}"/>
    <Component Type="Health" Value="110"/>
    <Component Type="Walker" Value="0.032"/>
    <Component Type="Look" Value="square; 0.62; 200; 70; 60"/>
  </Blueprint>
  <Blueprint Name="hive" Extends="brute">
    <Component Type="Enemy" Value="{first_wave: 5, cost: 30, range: 11}"/>
    <Component Type="Health" Value="420"/>
    <Component Type="Walker" Value="0.02"/>
    <Component Type="Look" Value="star; 0.9; 255; 150; 60"/>
    <Component Type="Weapon" Value="{bullet: spore, reload: 20, bullets: 28, spread: 6.283}"/>
  </Blueprint>

  <!-- Items -->
  <Blueprint Name="item">
    <Component Type="Pickup"/>
    <Component Type="Lifetime" Value="1200"/>
  </Blueprint>
  <Blueprint Name="medkit" Extends="item">
    <Component Type="Loot" Value="4"/>
    <Component Type="Heal" Value="30"/>
    <Component Type="Look" Value="cross; 0.34; 110; 255; 140"/>
  </Blueprint>
  <Blueprint Name="shotgun" Extends="item">
    <Component Type="Loot" Value="2"/>
    <Component Type="Weapon" Value="{name: shotgun, bullet: pellet, reload: 22, bullets: 9, spread: 0.55, ammo: 40}"/>
    <Component Type="Look" Value="star; 0.36; 255; 230; 130"/>
  </Blueprint>
  <Blueprint Name="minigun" Extends="shotgun">
    <Component Type="Weapon" Value="{name: minigun, bullet: bolt, reload: 2, bullets: 1, spread: 0.14, ammo: 450}"/>
    <Component Type="Look" Value="star; 0.36; 150; 255; 220"/>
  </Blueprint>
  <Blueprint Name="nova" Extends="shotgun">
    <Component Type="Loot" Value="1"/>
    <Component Type="Weapon" Value="{name: nova, bullet: spark, reload: 2, bullets: 48, spread: 6.283, ammo: 240}"/>
    <Component Type="Look" Value="star; 0.36; 120; 170; 255"/>
  </Blueprint>
</Blueprints>
