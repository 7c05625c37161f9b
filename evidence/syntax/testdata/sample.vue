<template>
  <a class="item" :class="{ open }" @click="choose(item)">{{ item }}</a>
</template>
<script setup>
function choose(item) {
  chosen.value = item
}
</script>
